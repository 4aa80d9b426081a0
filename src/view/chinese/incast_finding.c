#include "view/chinese/phrases.h"

const rs_phrase rs_chinese_incast_finding[] = {
    {"Many-to-one traffic through switch %s, from %s", "经过交换机 %s 的多打一流量，来自%s"},
    {"Many-to-one traffic to rank %d, from %s", "发往卡 %d 的多打一流量，来自%s"},
    {"%s; a ceiling, as the same bytes must still get through", "%s；这是上限，因为同样多的数据仍须通过"},
    {"A link of switch %s is offered up to %.2f x what it can carry, by %s (%s groups)",
     "交换机 %s 的一条链路负载最高达其容量的 %.2f 倍，来自%s（%s 通信域）"},
    {"The port of rank %d is offered up to %.2f x what it can carry, by %s (%s groups)",
     "卡 %d 的端口负载最高达其容量的 %.2f 倍，来自%s（%s 通信域）"},
    {"On %s the transfers that queue take %s a step, against %s unhindered",
     "%s 上排队的传输每迭代耗时 %s，不受阻时为 %s"},
    {"Let the senders take turns, or spread what rank %d receives over more cards.",
     "让发送方轮流发送，或把卡 %d 接收的数据分散到更多卡上。"},
    {"Keep these groups from sending at once, place each under one switch, or give %s more uplinks.",
     "错开这些通信域的发送时间，把每个通信域放在同一台交换机下，或为 %s 增加上行链路。"},
    {"Place the group's members under one switch, or give %s more uplinks.",
     "把该通信域的成员放在同一台交换机下，或为 %s 增加上行链路。"},
    {"%s No link needs to be faulty for this. `ringside incast` lists the episodes, and checks them against "
     "the ports' pause counters.",
     "%s链路没有故障也会出现这种情况。`ringside incast` 可列出各次事件，并用端口的暂停帧计数加以核对。"},
    {0},
};
