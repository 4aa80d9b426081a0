/* routes.h: what the API answers. Nothing here touches a connection, so any thread may answer. */
#pragma once
#include "serve/parameters.h"
#include "serve/profile.h"

#define RS_API_PREFIX "/api/v1/"

/* A question on its way to an answer. */
typedef struct {
    rs_profile *profile; /* the first; in a route about a profile, the one that the question names */
    const rs_parameters *parameters;
    rs_str sent; /* the request's body */
    FILE *body;
    const struct rs_api_route *route;
    rs_profile *first;
    rs_scene *scene;
    rs_question question;
    char download_name[96]; /* set by a route that gives CSV */
} rs_exchange;

typedef bool rs_route_fn(rs_exchange *exchange, rs_error *err);

typedef enum { RS_OF_PROFILE, RS_OF_BENCHMARKS, RS_OF_EXPERTS } rs_route_subject;

typedef struct rs_api_route {
    const char *method, *name;
    rs_route_fn *answer;
    rs_route_subject subject;
    bool is_download;
} rs_api_route;

/* Ends in an entry without a name. */
extern const rs_api_route rs_routes[];

/* Set the exchange's first three members. The profile must be ready. On failure nothing is written. */
bool rs_answer_route(const rs_api_route *route, rs_exchange *exchange, rs_error *err);
/* Leaves `profile` as it is when the parameter is absent. */
bool rs_profile_parameter(const rs_exchange *x, const char *name, rs_profile **profile, rs_error *err);
/* The one answer that needs no ready profile. It never waits. */
void rs_status_json(rs_profile *profile, FILE *file);
