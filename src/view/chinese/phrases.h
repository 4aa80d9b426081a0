/* phrases.h: the Chinese of labels and advice, in a table for each subject. */
#pragma once

typedef struct {
    const char *english, *chinese;
} rs_phrase;

/* Each ends in an empty entry. */
extern const rs_phrase rs_chinese_common[], rs_chinese_expert_finding[], rs_chinese_experts_plan[],
    rs_chinese_experts[], rs_chinese_compare[], rs_chinese_topology[], rs_chinese_pfc[], rs_chinese_ports[],
    rs_chinese_incast[], rs_chinese_incast_finding[];
