#include "view/chinese/phrases.h"

const rs_phrase rs_chinese_topology[] = {
    {"1 card", "1 张卡"},
    {"%u cards", "%u 张卡"},
    {"%s on unknown hosts", "%s，主机未知"},
    {"%s on 1 host", "%s，位于 1 台主机"},
    {"%s on %zu hosts", "%s，位于 %zu 台主机"},
    {"%s (%zu with no known host)", "%s（%zu 张主机未知）"},
    {"a rail layout is assumed", "假定为轨道（rail）组网"},
    {"a leaf switch for each server is assumed", "假定每台服务器接一台 Leaf 交换机"},
    {"one non-blocking switch is assumed", "假定只有一台无阻塞交换机"},
    {"the list of cables", "连线表"},
    {"%s together with %s", "%s、%s"},
    {"1 switch from %s", "1 台交换机，来源：%s"},
    {"%zu switches from %s", "%zu 台交换机，来源：%s"},
    {"ports of %s Gb/s are assumed", "假定端口速率为 %s Gb/s"},
    {"ports of %s Gb/s", "端口速率 %s Gb/s"},
    {"%d not placed by the files", "%d 张卡未能由文件定位"},
    {"for those, %s", "对这些卡%s"},
    {"uplinks of unknown speed are not checked", "速率未知的上行链路未作检查"},
    {0},
};
