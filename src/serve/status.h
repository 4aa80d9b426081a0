/* status.h: the HTTP status codes that the server gives. */
#pragma once

enum {
    RS_HTTP_OK = 200,
    RS_HTTP_BAD_REQUEST = 400,
    RS_HTTP_UNAUTHORIZED = 401,
    RS_HTTP_FORBIDDEN = 403,
    RS_HTTP_NOT_FOUND = 404,
    RS_HTTP_BAD_METHOD = 405,
    RS_HTTP_BODY_TOO_LARGE = 413,
    RS_HTTP_URL_TOO_LONG = 414,
    RS_HTTP_NOT_IN_PROFILE = 422,
    RS_HTTP_FAILED = 500,
    RS_HTTP_UNAVAILABLE = 503
};
