/* A courier firm: vans drive to their orders in turn, hand each parcel over, and invoice it. It knows no protocol.
 *
 * Places are decimetres on the firm's street map, whose corner is in the north-west, so y grows southwards.
 */
#ifndef FLEET_H
#define FLEET_H

#include <stdint.h>

#define TICK_S 0.5
#define DECIMETRES_PER_METRE 10
#define DEPOT_X_DM 50000
#define DEPOT_Y_DM 80000
#define VANS_MAX 32
#define ORDERS_MAX 1000
#define NAME_LENGTH_MAX 31

typedef struct { double x_dm, y_dm; } Place;
typedef struct { int year, month, day; } Date;

typedef enum { SPEED_M_PER_S, HANDOVER_S, HANDOVER_SPREAD_S, CALL_OUT_PRICE, KILOMETRE_PRICE, TUNING_SIZE } Tunable;

typedef struct {
    char reference[NAME_LENGTH_MAX + 1];
    int van_index;
    Place address;
    double driven_dm;
} Order;

typedef enum { IDLE, DRIVING, HANDING_OVER } Activity;

typedef struct {
    int number; /* As painted on its side. */
    char name[NAME_LENGTH_MAX + 1];
    Place place;
    Activity activity;
    int order_index; /* The order in hand, or else the first that it has not looked at. */
    double handover_left_s;
} Van;

typedef struct {
    double tuning[TUNING_SIZE];
    Date today;
    uint64_t random;
    Van vans[VANS_MAX];
    Order orders[ORDERS_MAX];
    int van_count, order_count, delivered_count;
    double driven_dm;
} Fleet;

const Van *fleet_add_van(Fleet *fleet, const char *name, Place place);
void fleet_add_order(Fleet *fleet, const char *reference, int van_index, Place address);
void fleet_tick(Fleet *fleet);
double fleet_unbilled_dm(const Fleet *fleet);
uint64_t fleet_hash(const Fleet *fleet);

/* The program that uses the fleet defines these. */
void on_moved(const Van *van);
void on_delivered(const Van *van, const Order *order, long long cents, Date due);

#endif
