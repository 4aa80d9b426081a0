#include "view/chinese/phrases.h"

const rs_phrase rs_chinese_expert_finding[] = {
    {"Expert imbalance on changing ranks", "专家负载不均衡，所在卡不固定"},
    {"Expert imbalance: busier experts on %s", "专家负载不均衡：%s 上的专家更忙"},
    {"Between dispatch and combine, a group's busiest rank computes %.2f x as long as its mean: %s a step "
     "against %s (%s groups)",
     "在 dispatch 与 combine 之间，组内最忙的卡的计算时间是组内平均的 %.2f 倍：每迭代 %s，平均为 %s（%s "
     "通信域）"},
    {"Worst on %s before operation %d of the step, a combine: %s against a mean of %s",
     "最严重处在%s 迭代内第 %d 个通信算子（combine）之前：%s，平均为 %s"},
    {"By their shapes, the grouped products of %s get %.2f x their groups' mean of tokens",
     "按 Shape 计，%s 的分组矩阵乘处理的 token 数是组内平均的 %.2f 倍"},
    {"The hot experts change from step to step, so no fixed placement helps. Strengthen the router's "
     "balancing loss or bias, cap the experts' capacity, or rebalance while the job runs.",
     "热点专家随迭代变化，固定的部署方案无济于事。请加强路由的均衡损失或偏置、限制专家容量，或启用动态负载均"
     "衡。"},
    {"Record the experts' load, and let `ringside experts --plan` copy the hot experts and spread them. In "
     "training, strengthen the router's balancing loss or bias.",
     "请采集专家负载，并用 `ringside experts --plan` 复制并分散热点专家；训练时可加强路由的均衡损失或偏置。"},
    {"The shapes on %s show no more tokens: they are padded, or these kernels are slow there. %s",
     "%s 上的 Shape 未显示更多 token：可能经过填充，或这些算子在该处偏慢。%s"},
    {"The router sends more tokens to the experts on %s. %s", "路由把更多 token 发往%s 上的专家。%s"},
    {0},
};
