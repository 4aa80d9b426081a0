#include "view/language.h"

#include "base/memory.h"
#include "view/chinese/phrases.h"

#include <string.h>

static const rs_phrase *const tables[] = {
    rs_chinese_common,         rs_chinese_topology,     rs_chinese_pfc,
    rs_chinese_ports,          rs_chinese_incast,       rs_chinese_incast_finding,
    rs_chinese_expert_finding, rs_chinese_experts_plan, rs_chinese_experts,
    rs_chinese_compare};

const char *rs_translate(rs_language language, const char *english)
{
    for (size_t i = 0; language == RS_CHINESE && i < RS_COUNT(tables); i++)
        for (const rs_phrase *phrase = tables[i]; phrase->english; phrase++)
            if (strcmp(phrase->english, english) == 0)
                return phrase->chinese;
    return english;
}
