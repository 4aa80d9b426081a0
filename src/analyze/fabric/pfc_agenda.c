#include "analyze/fabric/pfc_agenda.h"

#include "base/memory.h"

void rs_agenda_init(rs_agenda *agenda, size_t items)
{
    *agenda = (rs_agenda){.heap = rs_alloc(items + 1, sizeof *agenda->heap),
                          .place = rs_alloc(items, sizeof *agenda->place)};
}

static void put(rs_agenda *agenda, uint32_t at, rs_appointment entry)
{
    agenda->heap[at] = entry;
    agenda->place[entry.item] = at;
}

static void sift(rs_agenda *agenda, uint32_t at, rs_appointment entry)
{
    const rs_appointment *heap = agenda->heap;
    for (; at > 1 && entry.time < heap[at / 2].time; at /= 2)
        put(agenda, at, heap[at / 2]);
    for (uint32_t child = 2 * at; child <= agenda->count; at = child, child *= 2) {
        child += child < agenda->count && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= entry.time)
            break;
        put(agenda, at, heap[child]);
    }
    put(agenda, at, entry);
}

void rs_agenda_set(rs_agenda *agenda, uint32_t item, double time)
{
    uint32_t at = agenda->place[item];
    if (time < INFINITY) {
        sift(agenda, at ? at : ++agenda->count, (rs_appointment){time, item});
    } else if (at) {
        rs_appointment last = agenda->heap[agenda->count--];
        agenda->place[item] = 0;
        if (last.item != item)
            sift(agenda, at, last);
    }
}

void rs_agenda_free(rs_agenda *agenda)
{
    free(agenda->heap);
    free(agenda->place);
}
