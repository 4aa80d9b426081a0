#include "view/chinese/phrases.h"

const rs_phrase rs_chinese_expert_finding[] = {
    {0},
};
