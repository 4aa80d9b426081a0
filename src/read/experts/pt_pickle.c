#include "read/experts/pt_pickle.h"

#include "base/memory.h"
#include "base/text.h"

enum { MOST_STEPS = 1 << 24 };

/* As Python's pickletools names them. */
typedef enum {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    POP = '0',
    POP_MARK = '1',
    BINBYTES = 'B',
    SHORT_BINBYTES = 'C',
    BINFLOAT = 'G',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    BINPERSID = 'Q',
    REDUCE = 'R',
    BINSTRING = 'T',
    SHORT_BINSTRING = 'U',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    BUILD = 'b',
    GLOBAL = 'c',
    APPENDS = 'e',
    BINGET = 'h',
    LONG_BINGET = 'j',
    BINPUT = 'q',
    LONG_BINPUT = 'r',
    SETITEM = 's',
    TUPLE = 't',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    TUPLE1 = 0x85,
    TUPLE2,
    TUPLE3,
    NEWTRUE,
    NEWFALSE,
    LONG1,
    SHORT_BINUNICODE = 0x8c,
    STACK_GLOBAL = 0x93,
    MEMOIZE,
    FRAME
} opcode;

/* The bytes of the number that follows an opcode. */
static const uint8_t argument_sizes[256] = {
    [PROTO] = 1,           [FRAME] = 8,       [BININT] = 4,         [BININT1] = 1,          [BININT2] = 2,
    [LONG1] = 1,           [BINFLOAT] = 8,    [BINUNICODE] = 4,     [SHORT_BINUNICODE] = 1, [BINSTRING] = 4,
    [SHORT_BINSTRING] = 1, [BINBYTES] = 4,    [SHORT_BINBYTES] = 1, [BINGET] = 1,           [LONG_BINGET] = 4,
    [BINPUT] = 1,          [LONG_BINPUT] = 4,
};

typedef struct {
    rs_str rest;
    rs_arena *arena;
    RS_VEC(rs_pickled *) stack, memo;
    RS_VEC(size_t) marks;
    const char *refusal; /* a step that fails without one has met damage */
} machine;

static bool take(machine *m, uint64_t size, rs_str *bytes)
{
    if (size > m->rest.len)
        return false;
    *bytes = (rs_str){m->rest.at, size};
    m->rest = rs_str_after(m->rest, size);
    return true;
}

static bool push(machine *m, rs_pickled value)
{
    rs_pickled *kept = rs_arena_alloc(m->arena, 1, sizeof *kept);
    *kept = value;
    RS_PUSH(m->stack, kept);
    return true;
}

static bool push_number(machine *m, double number)
{
    return push(m, (rs_pickled){RS_PICKLED_NUMBER, .number = number});
}

static bool push_long(machine *m, rs_str bytes)
{
    double number = 0;
    for (size_t i = bytes.len; i--;)
        number = 256 * number + (i + 1 == bytes.len ? (double)(int8_t)bytes.at[i] : (uint8_t)bytes.at[i]);
    return push_number(m, number);
}

/* Whether this many values lie above the last mark. */
static bool has(const machine *m, size_t count)
{
    return m->stack.count >= count + (m->marks.count ? *RS_LAST(m->marks) : 0);
}

static rs_pickled *pop(machine *m)
{
    return m->stack.at[--m->stack.count];
}

static bool drop(machine *m, size_t count)
{
    if (!has(m, count))
        return false;
    m->stack.count -= count;
    return true;
}

static bool take_mark(machine *m, size_t *count)
{
    if (!m->marks.count)
        return false;
    *count = m->stack.count - m->marks.at[--m->marks.count];
    return true;
}

/* Moves the top `count` values into `holder`. */
static void move_items(machine *m, size_t count, rs_pickled *holder)
{
    if (holder->count + count > holder->capacity) {
        holder->capacity = 2 * holder->count + (uint32_t)count;
        rs_pickled **items = rs_arena_alloc(m->arena, holder->capacity, sizeof(rs_pickled *));
        for (size_t i = 0; i < holder->count; i++)
            items[i] = holder->items[i];
        holder->items = items;
    }
    m->stack.count -= count;
    for (size_t i = 0; i < count; i++)
        holder->items[holder->count++] = m->stack.at[m->stack.count + i];
}

static bool push_tuple(machine *m, size_t count)
{
    if (!has(m, count))
        return false;
    rs_pickled tuple = {.kind = RS_PICKLED_LIST};
    move_items(m, count, &tuple);
    return push(m, tuple);
}

static bool extend(machine *m, rs_pickled_kind kind, size_t count)
{
    rs_pickled *holder = has(m, count + 1) ? m->stack.at[m->stack.count - count - 1] : NULL;
    if (!holder || holder->kind != kind || (kind == RS_PICKLED_DICT && count % 2))
        return false;
    move_items(m, count, holder);
    return true;
}

static bool push_name(machine *m, rs_str module, rs_str name)
{
    const rs_pt_name *allowed = rs_pt_find_name(module, name);
    if (allowed)
        return push(m, (rs_pickled){RS_PICKLED_NAME, .name = allowed});
    const char *whole = rs_arena_format(m->arena, "%.*s.%.*s", RS_SHOW(module), RS_SHOW(name));
    m->refusal = rs_arena_format(m->arena,
                                 "refused, as it names %s, and nothing in a file is ever run; save only "
                                 "tensors, numbers and strings, in plain dicts, lists or tuples",
                                 rs_text_printable(m->arena, rs_str_of(whole)));
    return false;
}

static bool push_name_of_lines(machine *m)
{
    rs_str module, name;
    return rs_str_split(&m->rest, '\n', &module) && rs_str_split(&m->rest, '\n', &name) && m->rest.len &&
           push_name(m, module, name);
}

static bool push_name_of_stack(machine *m)
{
    if (!has(m, 2))
        return false;
    const rs_pickled *name = pop(m), *module = pop(m);
    return name->kind == RS_PICKLED_TEXT && module->kind == RS_PICKLED_TEXT &&
           push_name(m, module->text, name->text);
}

static bool push_storage(machine *m)
{
    const rs_pickled *id = has(m, 1) ? pop(m) : NULL;
    return id && id->kind == RS_PICKLED_LIST &&
           push(m, (rs_pickled){RS_PICKLED_STORAGE, .count = id->count, .items = id->items});
}

static bool note_call(machine *m)
{
    if (!has(m, 2))
        return false;
    const rs_pickled *arguments = pop(m), *function = pop(m);
    if (function->kind != RS_PICKLED_NAME || function->name->size || arguments->kind != RS_PICKLED_LIST)
        return false;
    if (function->name->meaning == RS_PT_DICT)
        return !arguments->count && push(m, (rs_pickled){.kind = RS_PICKLED_DICT});
    if (!arguments->count)
        return false;
    if (function->name->meaning != RS_PT_WRAPPER)
        return push(m, (rs_pickled){RS_PICKLED_TENSOR, .count = arguments->count, .items = arguments->items,
                                    .name = function->name});
    RS_PUSH(m->stack, arguments->items[0]);
    return true;
}

/* Python numbers the memo without gaps, so it cannot be made to outgrow the file. */
static bool remember(machine *m, uint64_t index)
{
    if (!has(m, 1) || index > m->memo.count)
        return false;
    if (index == m->memo.count)
        RS_PUSH(m->memo, NULL);
    m->memo.at[index] = *RS_LAST(m->stack);
    return true;
}

static bool recall(machine *m, uint64_t index)
{
    if (index >= m->memo.count)
        return false;
    RS_PUSH(m->stack, m->memo.at[index]);
    return true;
}

static bool step(machine *m, uint8_t code)
{
    rs_str bytes;
    size_t count;
    if (!take(m, argument_sizes[code], &bytes))
        return false;
    uint64_t argument = rs_pt_bits(bytes.at, bytes.len, code == BINFLOAT);
    switch (code) {
    case PROTO:
    case FRAME:
        return true;
    case NONE:
        return push(m, (rs_pickled){.kind = RS_PICKLED_NONE});
    case NEWTRUE:
    case NEWFALSE:
        return push_number(m, code == NEWTRUE);
    case BININT1:
    case BININT2:
        return push_number(m, (double)argument);
    case BININT:
        return push_long(m, bytes);
    case LONG1:
        return take(m, argument, &bytes) && push_long(m, bytes);
    case BINFLOAT:
        return push_number(m, (union {
                                  uint64_t bits;
                                  double number;
                              }){argument}
                                  .number);
    case BINUNICODE:
    case SHORT_BINUNICODE:
    case BINSTRING:
    case SHORT_BINSTRING:
    case BINBYTES:
    case SHORT_BINBYTES:
        return take(m, argument, &bytes) && push(m, (rs_pickled){RS_PICKLED_TEXT, .text = bytes});
    case MARK:
        RS_PUSH(m->marks, m->stack.count);
        return true;
    case EMPTY_LIST:
    case EMPTY_TUPLE:
        return push_tuple(m, 0);
    case TUPLE1:
    case TUPLE2:
    case TUPLE3:
        return push_tuple(m, code + 1u - TUPLE1);
    case TUPLE:
        return take_mark(m, &count) && push_tuple(m, count);
    case EMPTY_DICT:
        return push(m, (rs_pickled){.kind = RS_PICKLED_DICT});
    case APPEND:
        return extend(m, RS_PICKLED_LIST, 1);
    case APPENDS:
        return take_mark(m, &count) && extend(m, RS_PICKLED_LIST, count);
    case SETITEM:
        return extend(m, RS_PICKLED_DICT, 2);
    case SETITEMS:
        return take_mark(m, &count) && extend(m, RS_PICKLED_DICT, count);
    case POP:
    case BUILD: /* attributes, such as the _metadata of a state_dict */
        return drop(m, 1);
    case POP_MARK:
        return take_mark(m, &count) && drop(m, count);
    case BINPUT:
    case LONG_BINPUT:
        return remember(m, argument);
    case MEMOIZE:
        return remember(m, m->memo.count);
    case BINGET:
    case LONG_BINGET:
        return recall(m, argument);
    case GLOBAL:
        return push_name_of_lines(m);
    case STACK_GLOBAL:
        return push_name_of_stack(m);
    case BINPERSID:
        return push_storage(m);
    case REDUCE:
        return note_call(m);
    default:
        m->refusal =
            rs_arena_format(m->arena,
                            "data.pkl has the instruction 0x%02x, which tensors, numbers, strings, dicts and "
                            "lists do not need; save only those, with torch.save's usual protocol",
                            code);
        return false;
    }
}

static const rs_pickled *run(machine *m)
{
    rs_str code;
    for (size_t steps = 0; steps < MOST_STEPS; steps++) {
        if (!take(m, 1, &code))
            return NULL;
        if (*code.at == STOP)
            return has(m, 1) ? pop(m) : NULL;
        if (!step(m, (uint8_t)*code.at))
            return NULL;
    }
    m->refusal = "data.pkl holds too many values; save the counts alone, as tensors";
    return NULL;
}

const rs_pickled *rs_unpickle(rs_str bytes, rs_arena *arena, rs_error *err)
{
    machine m = {.rest = bytes, .arena = arena};
    const rs_pickled *root = run(&m);
    if (m.refusal)
        rs_error_set(err, RS_ERR_INPUT, "%s", m.refusal);
    else if (!root)
        rs_error_set(err, RS_ERR_INPUT, "data.pkl is cut short or damaged at byte %zu; copy or save it again",
                     bytes.len - m.rest.len);
    RS_FREE(m.stack);
    RS_FREE(m.memo);
    RS_FREE(m.marks);
    return root;
}
