#include "fleet.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#define FIRST_VAN_NUMBER 701
#define DAYS_TO_PAY 30

/* From 0 up to 1, by SplitMix64. Unlike rand(), it is the same on every machine. */
static double draw(Fleet *fleet) {
    uint64_t bits = fleet->random += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (double)((bits ^ bits >> 31) >> 11) / 0x1p53;
}

static int days_in_month(Date date) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    return days[date.month - 1] + (date.month == 2 && is_leap);
}

static Date add_days(Date date, int days) {
    date.day += days;
    while (date.day > days_in_month(date)) {
        date.day -= days_in_month(date);
        date.year += date.month == 12;
        date.month = date.month % 12 + 1;
    }
    return date;
}

const Van *fleet_add_van(Fleet *fleet, const char *name, Place place) {
    Van *van = &fleet->vans[fleet->van_count];
    van->number = FIRST_VAN_NUMBER + fleet->van_count++;
    van->place = place;
    snprintf(van->name, sizeof van->name, "%s", name);
    return van;
}

void fleet_add_order(Fleet *fleet, const char *reference, int van_index, Place address) {
    Order *order = &fleet->orders[fleet->order_count++];
    order->van_index = van_index;
    order->address = address;
    snprintf(order->reference, sizeof order->reference, "%s", reference);
}

static void take_next_order(Fleet *fleet, Van *van) {
    int van_index = (int)(van - fleet->vans);
    while (van->order_index < fleet->order_count && fleet->orders[van->order_index].van_index != van_index)
        van->order_index++;
    if (van->order_index < fleet->order_count) van->activity = DRIVING;
}

static void drive(Fleet *fleet, Van *van) {
    Order *order = &fleet->orders[van->order_index];
    double east_dm = order->address.x_dm - van->place.x_dm, south_dm = order->address.y_dm - van->place.y_dm;
    double left_dm = hypot(east_dm, south_dm);
    double step_dm = fmin(left_dm, fleet->tuning[SPEED_M_PER_S] * DECIMETRES_PER_METRE * TICK_S);
    if (step_dm < left_dm) {
        van->place.x_dm += east_dm * step_dm / left_dm;
        van->place.y_dm += south_dm * step_dm / left_dm;
    } else {
        van->place = order->address;
        van->activity = HANDING_OVER;
        van->handover_left_s = fleet->tuning[HANDOVER_S] + (2 * draw(fleet) - 1) * fleet->tuning[HANDOVER_SPREAD_S];
    }
    order->driven_dm += step_dm;
    fleet->driven_dm += step_dm;
    on_moved(van);
}

static void hand_over(Fleet *fleet, Van *van) {
    van->handover_left_s -= TICK_S;
    if (van->handover_left_s > 0) return;
    const Order *order = &fleet->orders[van->order_index++];
    double kilometres = round(order->driven_dm / DECIMETRES_PER_METRE) / 1000;
    double price = fleet->tuning[CALL_OUT_PRICE] + kilometres * fleet->tuning[KILOMETRE_PRICE];
    van->activity = IDLE;
    fleet->delivered_count++;
    on_delivered(van, order, llround(price * 100), add_days(fleet->today, DAYS_TO_PAY));
}

void fleet_tick(Fleet *fleet) {
    for (Van *van = fleet->vans; van < fleet->vans + fleet->van_count; van++) {
        if (van->activity == IDLE) take_next_order(fleet, van);
        if (van->activity == DRIVING) drive(fleet, van);
        else if (van->activity == HANDING_OVER) hand_over(fleet, van);
    }
}

/* What the vans have driven, less what the orders are charged for. It should be nothing. */
double fleet_unbilled_dm(const Fleet *fleet) {
    double unbilled_dm = fleet->driven_dm;
    for (int index = 0; index < fleet->order_count; index++) unbilled_dm -= fleet->orders[index].driven_dm;
    return unbilled_dm;
}

/* FNV-1a. The fleet holds no pointer, and begins as zero bytes, padding included. */
uint64_t fleet_hash(const Fleet *fleet) {
    const unsigned char *bytes = (const unsigned char *)fleet;
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t index = 0; index < sizeof *fleet; index++) hash = (hash ^ bytes[index]) * 0x100000001b3u;
    return hash;
}
