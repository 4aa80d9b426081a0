/* strategy_choice.h: strategies that the user chose on the page: trying one, and using a saved one. */
#pragma once
#include "store/saved_strategy.h"
#include "view/document.h"

/* A cluster that can take another strategy while `original`, which must outlive it, is being read. */
rs_cluster rs_cluster_borrow(const rs_cluster *original);
void rs_cluster_give_back(rs_cluster *borrowed);

/* As rs_apply_strategy, for sizes and an order (or NULL) that came from a form and not from options. */
bool rs_apply_typed_strategy(rs_cluster *cluster, const char *sizes, const char *order, rs_log *log,
                             rs_error *err);
/* Makes the cluster's strategy, which the user gave, known as the one saved in `file`. */
void rs_mark_strategy_saved(rs_cluster *cluster, const char *file, rs_log *log);
/* Applies `saved` if there is one that suits the profile, and else `given`. */
bool rs_apply_saved_or_given(rs_cluster *cluster, const rs_saved_strategy *saved, const rs_strategy *given,
                             rs_log *log, rs_error *err);
/* Says what rs_apply_typed_strategy would make of them, and changes nothing. */
void rs_strategy_check_json(const rs_question *question, const char *sizes, const char *order, FILE *file);
