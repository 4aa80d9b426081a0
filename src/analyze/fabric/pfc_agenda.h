/* pfc_agenda.h: what is due next. A heap of numbered items, each of which has one time at most. */
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double time;
    uint32_t item;
} rs_appointment;

typedef struct {
    rs_appointment *heap; /* from index 1 */
    uint32_t *place;      /* of each item in the heap; 0 when it is not due */
    uint32_t count;
} rs_agenda;

void rs_agenda_init(rs_agenda *agenda, size_t items);
/* An infinite time takes the item off. */
void rs_agenda_set(rs_agenda *agenda, uint32_t item, double time);
void rs_agenda_free(rs_agenda *agenda);

static inline rs_appointment rs_agenda_first(const rs_agenda *agenda)
{
    return agenda->count ? agenda->heap[1] : (rs_appointment){INFINITY, 0};
}
