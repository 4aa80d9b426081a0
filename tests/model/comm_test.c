#include "model/comm.h"
#include "support/unit.h"

static void ids_are_those_that_the_profiler_writes(void **state)
{
    (void)state;
    assert_true(rs_group_id(RS_STR("group_name_0")) == 5862276093215481612u);
    assert_true(rs_group_id(RS_STR("group_name_19")) == 3985310405473756128u);
}

static void labels_give_kinds(void **state)
{
    (void)state;
    assert_string_equal(rs_group_kind("DATA_PARALLEL_GROUP_WITH_CP_GLOO"), "dp_cp");
    assert_string_equal(rs_group_kind("mesh_pp"), "pp");
    assert_string_equal(rs_group_kind("exp"), "ep");
    assert_null(rs_group_kind("lmheadtp"));
}

static void every_spelling_gives_its_operation(void **state)
{
    (void)state;
    assert_int_equal(rs_comm_kind_of(RS_STR("_reduce_scatter_base")), RS_COMM_REDUCE_SCATTER);
    assert_int_equal(rs_comm_kind_of(RS_STR("_Reduce_Sum_f32")), RS_COMM_REDUCE);
    assert_int_equal(rs_comm_kind_of(RS_STR("alltoallvc__123")), RS_COMM_ALL_TO_ALL);
    assert_int_equal(rs_comm_kind_of(RS_STR("_BatchSendRecv__1")), RS_COMM_BATCH);
    assert_int_equal(rs_comm_kind_of(RS_STR("_SendRecv_RING")), RS_COMM_UNTOLD);
    assert_int_equal(rs_comm_kind_of(RS_STR("send 0->1")), RS_COMM_SEND);
    assert_int_equal(rs_comm_kind_of(RS_STR("")), RS_COMM_OTHER);
}

int test_groups(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_are_those_that_the_profiler_writes),
                                       cmocka_unit_test(labels_give_kinds),
                                       cmocka_unit_test(every_spelling_gives_its_operation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
