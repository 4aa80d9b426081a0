#include "read/counters/file_name.h"

enum { MOST_DEVICES = 64 };

/* A run of letters, or of digits. Empty at the end. */
static rs_str take_piece(rs_str *rest)
{
    while (rest->len && !rs_is_letter(rest->at[0]) && !rs_is_digit(rest->at[0]))
        *rest = rs_str_after(*rest, 1);
    rs_str piece = {rest->at, 0};
    while (piece.len < rest->len &&
           (rs_is_digit(piece.at[0]) ? rs_is_digit : rs_is_letter)(piece.at[piece.len]))
        piece.len++;
    *rest = rs_str_after(*rest, piece.len);
    return piece;
}

static bool is_among(rs_str word, const char *const *words)
{
    while (*words && !rs_str_like(word, *words))
        words++;
    return *words != NULL;
}

static rs_phase phase_of_word(rs_str word)
{
    static const char *const early[] = {"before", "pre", "start", "begin", NULL};
    static const char *const late[] = {"after", "post", "end", "stop", NULL};
    return is_among(word, early) ? RS_BEFORE : is_among(word, late) ? RS_AFTER : RS_ANY_TIME;
}

static bool is_device_word(rs_str word)
{
    static const char *const words[] = {"npu", "gpu", "dev", "device", "devid", "card", NULL};
    return is_among(word, words);
}

int32_t rs_device_of_number(rs_str text)
{
    int32_t number = rs_rank_of_text(text);
    return number < MOST_DEVICES ? number : RS_NO_RANK;
}

int32_t rs_device_of_label(rs_str text)
{
    rs_str word = take_piece(&text), number = take_piece(&text);
    return is_device_word(word) && !take_piece(&text).len ? rs_device_of_number(number) : RS_NO_RANK;
}

/* A number counts after a word such as "npu", or where the name has no more than it and a phase. */
static int32_t device_of_name(rs_str name)
{
    const char *dot = memrchr(name.at, '.', name.len);
    rs_str rest = {name.at, dot && rs_is_letter(dot[1]) ? (size_t)(dot - name.at) : name.len},
           previous = RS_STR("");
    int32_t bare = RS_NO_RANK;
    size_t others = 0;
    for (rs_str piece; (piece = take_piece(&rest)).len; previous = piece) {
        if (is_device_word(previous) && rs_device_of_number(piece) != RS_NO_RANK)
            return rs_device_of_number(piece);
        if (!phase_of_word(piece) && !rs_str_is(piece, "txt")) {
            bare = rs_device_of_number(piece);
            others++;
        }
    }
    return others == 1 ? bare : RS_NO_RANK;
}

static const char *interface_of_name(rs_str name, rs_arena *arena)
{
    static const char *const kinds[] = {"eth", "ens", "enp", "eno", "ib", "ibs", "ibp", "bond", "rdma", NULL};
    for (rs_str piece; (piece = take_piece(&name)).len;) {
        if (!is_among(piece, kinds) || !name.len || !rs_is_digit(name.at[0]))
            continue;
        for (size_t i = 0; i < name.len && (rs_is_letter(name.at[i]) || rs_is_digit(name.at[i])); i++)
            piece.len++;
        return rs_arena_copy(arena, piece);
    }
    return NULL;
}

static rs_phase phase_of_name(rs_str name)
{
    rs_phase phase = RS_ANY_TIME;
    for (rs_str piece; (piece = take_piece(&name)).len;)
        phase = phase_of_word(piece) ? phase_of_word(piece) : phase;
    return phase;
}

rs_counter_file_name rs_read_counter_file_name(const char *path, rs_arena *arena)
{
    rs_str name = rs_path_name(rs_str_of(path));
    rs_counter_file_name told = {.interface = interface_of_name(name, arena),
                                 .device = device_of_name(name),
                                 .phase = phase_of_name(name)};
    const char *parent = rs_arena_copy(arena, rs_path_parent(rs_str_of(path)));
    char *real = realpath(parent, NULL);
    rs_str folder = rs_str_of(real ? real : parent);
    /* Both n01/before/ and before/n01/ are usual. */
    rs_phase inner = phase_of_word(rs_path_name(folder));
    rs_phase outer = phase_of_word(rs_path_name(rs_path_parent(folder)));
    folder = inner ? rs_path_parent(folder) : folder;
    told.phase = told.phase ? told.phase : inner ? inner : outer;
    told.folder = rs_arena_copy(arena, rs_path_name(folder));
    told.place = rs_arena_copy(arena, folder);
    free(real);
    return told;
}
