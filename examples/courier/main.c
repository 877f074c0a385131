/* The fleet as a Lastro engine: it reads one ask a line, prints any events, and then one answer. */
#define _POSIX_C_SOURCE 200809L /* For getline. */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "description.h"
#include "fleet.h"
#include "json.h"

typedef char Name[NAME_LENGTH_MAX + 1];

static const struct { const char *path; double standard; } TUNABLES[TUNING_SIZE] = {
    [SPEED_M_PER_S] = {"van.speed_m_per_s", 8},
    [HANDOVER_S] = {"handover.mean_s", 20},
    [HANDOVER_SPREAD_S] = {"handover.spread_s", 5},
    [CALL_OUT_PRICE] = {"price.call_out", 4.5},
    [KILOMETRE_PRICE] = {"price.kilometre", 1.2},
};

static Fleet fleet;
static char *start_ask; /* Kept through the run, for its vans and its kinds of event. */

/* Reading the scenario */

/* A scenario's places are metres east and north of the depot. */
static Place read_place(Json place) {
    double east_m = json_number(json_first(place), 0), north_m = json_number(json_next(json_first(place)), 0);
    return (Place){DEPOT_X_DM + east_m * DECIMETRES_PER_METRE, DEPOT_Y_DM - north_m * DECIMETRES_PER_METRE};
}

static double read_tunable(Json ask, Tunable tunable) {
    Json override = json_member(json_member(ask, "overrides"), TUNABLES[tunable].path);
    return json_number(override, TUNABLES[tunable].standard);
}

static Json vans_of(Json ask) { return json_member(json_member(ask, "setup"), "vans"); }

static const char *read_name(Json object, const char *key, Name name) {
    json_copy(json_member(object, key), name, sizeof(Name));
    return name;
}

/* The index of the first object in the list that has this name under this key, or -1. */
static int find(Json list, const char *key, const char *name) {
    int index = 0;
    for (Json item = json_first(list); item; item = json_next(item), index++)
        if (json_is(json_member(item, key), name)) return index;
    return -1;
}

/* Events */

static bool begin_event(const char *kind) {
    Json wanted = json_first(json_member(start_ask, "kinds"));
    while (wanted && !json_is(wanted, kind)) wanted = json_next(wanted);
    if (wanted) printf("{\"event\": \"%s\"", kind);
    return wanted;
}

static void print_van_event(const char *kind, const Van *van, const Order *order) {
    if (!begin_event(kind)) return;
    printf(", \"van\": %d, \"name\": \"%s\"", van->number, van->name);
    printf(", \"x\": %.1f, \"y\": %.1f", van->place.x_dm, van->place.y_dm);
    if (order) printf(", \"order\": \"%s\"", order->reference);
    puts("}");
}

void on_moved(const Van *van) { print_van_event("moved", van, NULL); }

void on_delivered(const Van *van, const Order *order, long long cents, Date due) {
    print_van_event("delivered", van, order);
    if (!begin_event("invoice")) return;
    printf(", \"order\": \"%s\", \"amount\": %lld.%02lld", order->reference, cents / 100, cents % 100);
    printf(", \"due\": \"%04d-%02d-%02d\"}\n", due.year, due.month, due.day);
}

static void audit(void) {
    double unbilled_dm = fleet_unbilled_dm(&fleet);
    if (fabs(unbilled_dm) > 1 && begin_event("violated"))
        printf(", \"invariant\": \"mileage\", \"detail\": \"%.0f dm were driven for no order\"}\n", unbilled_dm);
}

/* Refusals, for what the schemas cannot say */

static bool refuse(const char *name, const char *problem, const char *list, int index, const char *key) {
    printf("{\"refused\": \"'%s' %s\", \"place\": [%s, %d, \"%s\"]}\n", name, problem, list, index, key);
    return true;
}

static bool refuses_vans(Json vans) {
    Name name;
    int index = 0;
    for (Json van = json_first(vans); van; van = json_next(van), index++)
        if (find(vans, "name", read_name(van, "name", name)) != index)
            return refuse(name, "names two vans; rename one", "\"setup\", \"vans\"", index, "name");
    return false;
}

static bool refuses_commands(Json commands, Json vans) {
    Name name;
    int index = 0;
    for (Json command = json_first(commands); command; command = json_next(command), index++) {
        if (find(vans, "name", read_name(command, "van", name)) < 0)
            return refuse(name, "is not a van; name one from the setup", "\"commands\"", index, "van");
        if (find(commands, "order", read_name(command, "order", name)) != index)
            return refuse(name, "names two orders; rename one", "\"commands\"", index, "order");
        if (index == ORDERS_MAX)
            return refuse(name, "is over the limit of " AS_TEXT(ORDERS_MAX) " orders; split the day", "\"commands\"",
                          index, "order");
    }
    return false;
}

/* Asks */

static void plan(Json ask) {
    Json vans = vans_of(ask);
    if (refuses_vans(vans) || refuses_commands(json_member(ask, "commands"), vans)) return;
    Name name;
    printf("{\"vocabularies\": {\"vans\": [");
    for (Json van = json_first(vans); van; van = json_next(van))
        printf("\"%s\"%s", read_name(van, "name", name), json_next(van) ? ", " : "");
    printf("]}, \"values\": {");
    for (Tunable tunable = 0; tunable < TUNING_SIZE; tunable++)
        printf("%s\"%s\": %.17g", tunable ? ", " : "", TUNABLES[tunable].path, read_tunable(ask, tunable));
    puts("}}");
}

static void start(Json ask) {
    free(start_ask);
    start_ask = strdup(ask);
    memset(&fleet, 0, sizeof fleet);
    Json seed = json_member(ask, "seed");
    fleet.random = seed ? strtoull(seed, NULL, 10) : 0; /* A double would round a large seed. */
    for (Tunable tunable = 0; tunable < TUNING_SIZE; tunable++) fleet.tuning[tunable] = read_tunable(ask, tunable);
    Name text;
    Date *today = &fleet.today;
    sscanf(read_name(json_member(ask, "setup"), "date", text), "%d-%d-%d", &today->year, &today->month, &today->day);
    for (Json van = json_first(vans_of(ask)); van; van = json_next(van)) {
        Place place = read_place(json_member(van, "at"));
        print_van_event("parked", fleet_add_van(&fleet, read_name(van, "name", text), place), NULL);
    }
    puts("{}");
}

static void step(Json ask) {
    Name name;
    for (Json command = json_first(json_member(ask, "commands")); command; command = json_next(command)) {
        int van_index = find(vans_of(start_ask), "name", read_name(command, "van", name));
        fleet_add_order(&fleet, read_name(command, "order", name), van_index, read_place(json_member(command, "to")));
    }
    fleet_tick(&fleet);
    audit();
    puts("{}");
}

static void print_gauges(void) {
    printf("{\"gauges\": {\"orders.open\": %d, \"orders.delivered\": %d, \"driven_m\": %.1f}}\n",
           fleet.order_count - fleet.delivered_count, fleet.delivered_count, fleet.driven_dm / DECIMETRES_PER_METRE);
}

static void answer(Json ask) {
    Json what = json_member(ask, "ask");
    if (json_is(what, "describe")) puts(DESCRIPTION);
    else if (json_is(what, "plan")) plan(ask);
    else if (json_is(what, "advise")) puts(ADVICE);
    else if (json_is(what, "start")) start(ask);
    else if (json_is(what, "step")) step(ask);
    else if (json_is(what, "gauges")) print_gauges();
    else if (json_is(what, "hash")) printf("{\"state_hash\": \"%016" PRIx64 "\"}\n", fleet_hash(&fleet));
    else puts("{}");
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        answer(line);
        fflush(stdout); /* A pipe is buffered, and the lab is waiting. */
    }
    free(line);
    free(start_ask);
    return 0;
}
