#include "view/chinese/phrases.h"

const rs_phrase rs_chinese_experts[] = {
    {0},
};
