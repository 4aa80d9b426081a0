#include "read/experts/pt.h"

#include "base/text.h"
#include "read/experts/pt_archive.h"
#include "read/experts/pt_pickle.h"

#include <math.h>

/* Shared values and strides of 0 let a small file stand for any amount of data. So it may unfold to
 * SPARE_VALUES, and VALUES_PER_BYTE more for each of its bytes. */
enum { MOST_DEPTH = 32, SPARE_VALUES = 1 << 22, VALUES_PER_BYTE = 16, MOST_VALUES = 1 << 28 };
enum { STORAGE, OFFSET, SHAPE, STRIDES, ELEMENT_TYPE = 6 }; /* the arguments of a tensor */
enum { STORAGE_TYPE = 1, STORAGE_KEY };                     /* the items of a persistent id */

typedef struct {
    rs_pt_archive archive;
    bool is_big_endian;
    double values_left;
    rs_arena scratch, *arena;
    rs_tensors *tensors;
    rs_error *err;
} reader;

typedef struct {
    const rs_pt_name *type;
    const rs_pt_member *storage;
    int64_t offset, strides[RS_MOST_DIMENSIONS];
} layout;

static bool spend(reader *in, double values)
{
    in->values_left -= values;
    return in->values_left >= 0 ||
           rs_fail(in->err, RS_ERR_INPUT,
                   "it unfolds to too many values; save the counts alone, summed over the passes");
}

static const rs_pickled *item(const rs_pickled *holder, size_t index, rs_pickled_kind kind)
{
    return holder && index < holder->count && holder->items[index]->kind == kind ? holder->items[index]
                                                                                 : NULL;
}

static bool take_size(const rs_pickled *holder, size_t index, int64_t *size)
{
    const rs_pickled *value = item(holder, index, RS_PICKLED_NUMBER);
    if (!value || !(value->number >= 0 && value->number <= INT32_MAX) ||
        value->number != floor(value->number))
        return false;
    *size = (int64_t)value->number;
    return true;
}

static bool take_layout(reader *in, const rs_pickled *call, rs_tensor *tensor, layout *from)
{
    const rs_pickled *storage = item(call, STORAGE, RS_PICKLED_STORAGE);
    const rs_pickled *key = item(storage, STORAGE_KEY, RS_PICKLED_TEXT);
    const rs_pickled *type = call->name->meaning == RS_PT_TYPED_TENSOR
                                 ? item(call, ELEMENT_TYPE, RS_PICKLED_NAME)
                                 : item(storage, STORAGE_TYPE, RS_PICKLED_NAME);
    const rs_pickled *shape = item(call, SHAPE, RS_PICKLED_LIST),
                     *strides = item(call, STRIDES, RS_PICKLED_LIST);
    if (!key || !type || !type->name->size || !shape || !take_size(call, OFFSET, &from->offset))
        return false;
    for (size_t i = 0; i < shape->count; i++)
        if (!take_size(shape, i, &tensor->shape[i]) || !take_size(strides, i, &from->strides[i]))
            return false;
    tensor->dimension_count = shape->count;
    from->type = type->name;
    from->storage =
        rs_pt_archive_find(&in->archive, rs_arena_format(&in->scratch, "data/%.*s", RS_SHOW(key->text)));
    return from->storage;
}

/* In doubles, as these two cannot overflow. */
static double value_count(const rs_tensor *tensor)
{
    double count = 1;
    for (size_t i = 0; i < tensor->dimension_count; i++)
        count *= (double)tensor->shape[i];
    return count;
}

static bool lies_within_storage(const rs_tensor *tensor, const layout *from)
{
    double last = (double)from->offset;
    for (size_t i = 0; i < tensor->dimension_count; i++)
        last += (double)(tensor->shape[i] - 1) * (double)from->strides[i];
    return value_count(tensor) == 0 || (last + 1) * from->type->size <= (double)from->storage->size;
}

static void gather(const reader *in, const rs_tensor *tensor, const layout *from, double *values,
                   size_t count)
{
    int64_t index[RS_MOST_DIMENSIONS] = {0}, place = from->offset;
    for (size_t i = 0; i < count; i++) {
        const char *bytes = from->storage->bytes + place * from->type->size;
        values[i] = rs_pt_number(from->type, rs_pt_bits(bytes, from->type->size, in->is_big_endian));
        for (size_t d = tensor->dimension_count; d--;) {
            place += from->strides[d];
            if (++index[d] < tensor->shape[d])
                break;
            place -= from->strides[d] * index[d];
            index[d] = 0;
        }
    }
}

/* Returns the room for its values, or NULL. */
static double *add(reader *in, rs_tensor tensor, const char *name)
{
    if (!spend(in, value_count(&tensor) + (double)sizeof tensor / sizeof(double)))
        return NULL;
    double *values = rs_arena_alloc(in->arena, (size_t)value_count(&tensor) + 1, sizeof *values);
    tensor.name = rs_arena_copy(in->arena, rs_str_of(name));
    tensor.values = values;
    RS_PUSH(*in->tensors, tensor);
    return values;
}

static bool add_tensor(reader *in, const rs_pickled *call, const char *name)
{
    rs_tensor tensor = {0};
    layout from = {0};
    const rs_pickled *shape = item(call, SHAPE, RS_PICKLED_LIST);
    if (shape && shape->count > RS_MOST_DIMENSIONS)
        return rs_fail(in->err, RS_ERR_INPUT, "a tensor has more than %d dimensions; save the counts alone",
                       RS_MOST_DIMENSIONS);
    if (!take_layout(in, call, &tensor, &from) || !lies_within_storage(&tensor, &from))
        return rs_fail(in->err, RS_ERR_INPUT,
                       "the tensor%s%s is damaged or lacks its data; copy or save the file again",
                       *name ? " " : "", name);
    double *values = add(in, tensor, name);
    if (values)
        gather(in, &tensor, &from, values, (size_t)value_count(&tensor));
    return values;
}

/* Whether `value` is lists of numbers in the shape of `tensor`. Copies them unless `*to` is NULL. */
static bool flatten(reader *in, const rs_pickled *value, const rs_tensor *tensor, size_t depth, double **to)
{
    if (!*to && --in->values_left < 0)
        return false;
    if (depth == tensor->dimension_count) {
        if (*to)
            *(*to)++ = value->number;
        return value->kind == RS_PICKLED_NUMBER;
    }
    bool fits = value->kind == RS_PICKLED_LIST && value->count == tensor->shape[depth];
    for (size_t i = 0; fits && i < value->count; i++)
        fits = flatten(in, value->items[i], tensor, depth + 1, to);
    return fits;
}

static const char *name_within(reader *in, const char *outer, const rs_pickled *key)
{
    const char *own =
        key->kind == RS_PICKLED_NUMBER ? rs_arena_format(&in->scratch, "%.17g", key->number)
        : key->kind == RS_PICKLED_TEXT
            ? rs_text_printable(&in->scratch,
                                (rs_str){key->text.at, (size_t)rs_min((int64_t)key->text.len, 200)})
            : "?";
    return *outer ? rs_arena_format(&in->scratch, "%s/%s", outer, own) : own;
}

static bool walk(reader *in, const rs_pickled *value, const char *name, int depth)
{
    if (depth > MOST_DEPTH)
        return rs_fail(in->err, RS_ERR_INPUT,
                       "its data holds itself, or is more than %d levels deep; save the counts alone",
                       MOST_DEPTH);
    if (!spend(in, 4 + (double)strlen(name) / sizeof(double)))
        return false;
    if (value->kind == RS_PICKLED_TENSOR)
        return add_tensor(in, value, name);
    rs_tensor numbers = {0};
    for (const rs_pickled *first = value;
         first->kind == RS_PICKLED_LIST && first->count && numbers.dimension_count < RS_MOST_DIMENSIONS;
         first = first->items[0])
        numbers.shape[numbers.dimension_count++] = first->count;
    double *values = NULL;
    if (flatten(in, value, &numbers, 0, &values)) {
        values = add(in, numbers, name);
        return values && flatten(in, value, &numbers, 0, &values);
    }
    bool is_dict = value->kind == RS_PICKLED_DICT, ok = spend(in, 0);
    for (size_t i = is_dict; ok && (is_dict || value->kind == RS_PICKLED_LIST) && i < value->count;
         i += 1u + is_dict) {
        const rs_pickled index = {RS_PICKLED_NUMBER, .number = (double)i};
        ok = walk(in, value->items[i], name_within(in, name, is_dict ? value->items[i - 1] : &index),
                  depth + 1);
    }
    return ok;
}

static bool read_tensors(reader *in)
{
    const rs_pt_member *pickle = rs_pt_archive_find(&in->archive, "data.pkl");
    const rs_pt_member *order = rs_pt_archive_find(&in->archive, "byteorder");
    if (!pickle)
        return rs_fail(in->err, RS_ERR_INPUT,
                       "it is a ZIP archive without data.pkl; give a file that torch.save wrote");
    rs_str order_name = order ? (rs_str){order->bytes, order->size} : RS_STR("little");
    in->is_big_endian = rs_str_is(order_name, "big");
    if (!in->is_big_endian && !rs_str_is(order_name, "little"))
        return rs_fail(in->err, RS_ERR_INPUT,
                       "its byte order is neither little nor big; copy or save it again");
    in->values_left = fmin(SPARE_VALUES + VALUES_PER_BYTE * (double)in->archive.size, MOST_VALUES);
    const rs_pickled *root = rs_unpickle((rs_str){pickle->bytes, pickle->size}, &in->scratch, in->err);
    return root && walk(in, root, "", 0);
}

bool rs_read_pt(const char *path, rs_arena *arena, rs_tensors *tensors, rs_error *err)
{
    reader in = {.arena = arena, .tensors = tensors, .err = err};
    bool ok = rs_pt_archive_read(path, &in.scratch, &in.archive, err) && read_tensors(&in);
    rs_pt_archive_free(&in.archive);
    rs_arena_free(&in.scratch);
    return ok || rs_wrap(err, "%s", path);
}
