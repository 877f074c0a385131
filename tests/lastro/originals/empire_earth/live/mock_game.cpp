// A mock game with the published memory layout of Empire Earth. It is not a model of the game: its rules are the
// least that give each message a visible effect, and they run quickly. The names in capitals come from published.csv.
// What is not published is made up here, and marked "Invented", for the recipes to find.
typedef unsigned char u8;
typedef unsigned u32;
#define OPAQUE __attribute__((noinline))
#define TEXT(value) #value
#define QUOTED(value) TEXT(value)

extern "C" {
__declspec(dllimport) void __stdcall Sleep(u32), __stdcall ExitProcess(u32);
__declspec(dllimport) char *__stdcall GetCommandLineA();
__declspec(dllimport) void *__stdcall CreateThread(void *, u32, u32(__stdcall *)(void *), void *, u32, u32 *);
__declspec(dllimport) void *calloc(u32, u32), free(void *);
__declspec(dllimport) char *strstr(const char *, const char *);
void *memcpy(void *, const void *, u32);
}

// This comes first in the code, which starts at 0x401000.
asm(".text\n.byte " QUOTED(FIRST_BYTE) "\n"
    ".org " QUOTED(LOOKUP_FUNCTION) " - 0x401000, 0xCC\n"
    "pushl 4(%esp)\npushl %ecx\ncall _look_up\naddl $8, %esp\nretl $4\n"
    ".org " QUOTED(STEP_FUNCTION) " - 0x401000, 0xCC\n"
    "pushl %ebp\nmovl %esp, %ebp\ncall _simulate\npopl %ebp\nretl\n");

template <class T = int> T &at(u32 address) { return *(T *)address; }
static u32 block(u32 size) { return (u32)calloc(size, 1); }

// Invented: the game frees what its server is handed, so memory from anywhere else ends it.
const int OWN_MEMORY = 0x600DF00D, SITE_ID = 0x14, DIALOG = SERVER + 0x123;
OPAQUE void *operator new(u32 size) {
    u32 memory = block(size + 8);
    at(memory) = OWN_MEMORY;
    return (void *)(memory + 8);
}
OPAQUE void operator delete(void *memory) noexcept {
    if (at((u32)memory - 8) != OWN_MEMORY) ExitProcess(7);
    free((u8 *)memory - 8);
}

// ---- The world

struct Kind {
    int id, tech, hp, attack;
    float speed;
    const char *name;
};
// The object ids and the two researches are published. The other tech ids, the figures and the numbers are invented.
enum { TREE = 238, CLUBMAN = 20, SANDALS = 1079, HAFTED_TOOLS = 2050, FIRST_ADVANCE = 7700, LINE = 4, AGGRESSIVE = 2 };
const Kind KINDS[] = {
    {32, 1101, 65, 5, 4, "Citizen"},    {CLUBMAN, 1102, 135, 9, 4, "Clubman"}, {615, 1103, 60, 0, 6, "Scout"},
    {104, 1104, 90, 30, 4, "Catapult"}, {301, 0, 30, 8, 4, "Hippopotamus"},    {37, 1105, 500, 0, 0, "House"},
    {34, 1106, 1500, 0, 0, "Barracks"}, {39, 1107, 1000, 0, 0, "Temple"},      {43, 1108, 2000, 0, 0, "Settlement"},
    {41, 1109, 5000, 0, 0, "Capitol"},  {467, 1110, 800, 0, 0, "Wall"},        {TREE, 0, 1, 0, 0, "Tree"},
};

struct Point { float x, y, z; };
enum Task { IDLE, WALK, ADVANCE, PATROL, ATTACK, BOMBARD, GATHER, REPAIR, ENTER };
struct Mind {
    Task task;
    Point goal, origin, rally;
    u32 target;
    int wait_steps, work_steps, stance;
};
// Invented.
struct Group {
    int unused[3], count;
    u32 *ids;
    Point patrol;
};

const int SEATS = 3, UNIT_BYTES = 0x364, RELOAD_STEPS = 10;
static int serials[SEATS];

static u32 player(int index) { return at(PLAYERS + 4 * index); }
static Group &group(int index) { return *at<Group *>(player(index) + PLAYER_GROUP); }
static int &stock(int index, int resource) { return at(player(index) + PLAYER_STOCK + 4 * resource); }
static int &epoch(int index) { return at(at(player(index) + PLAYER_TECH_TREE) + TECH_TREE_EPOCH); }
static bool is_site(u32 unit) { return at(unit) == SITE_VTABLE; }
static u32 &id_of(u32 unit) { return at<u32>(unit + (is_site(unit) ? SITE_ID : UNIT_ID)); }
static int owner(u32 unit) { return at(at(unit + UNIT_OWNER) + PLAYER_INDEX); }
static Mind &mind(u32 unit) { return at<Mind>(unit + UNIT_BYTES); }
static float stat(u32 unit, int offset) { return at<float>(at(unit + UNIT_STATS) + offset); }
static int full_hp(u32 unit) { return at(at(unit + UNIT_STATS) + STATS_HP); }

#define EACH_UNIT(unit)                      \
    for (int seat = 0; seat < SEATS; seat++) \
        for (u32 unit = at(player(seat) + PLAYER_FIRST_UNIT); unit; unit = at(unit + UNIT_NEXT))

extern "C" u32 look_up(u32 world, u32 id) {
    if (world != WORLD) ExitProcess(8);
    EACH_UNIT(unit) if (id_of(unit) == id) return unit;
    return 0;
}
static u32 find(u32 id) { return look_up(WORLD, id); }

static Point place(u32 unit) {
    if (is_site(unit)) return {at(unit + UNIT_TILE) + 0.5f, at(unit + UNIT_TILE + 4) + 0.5f};
    return {at<float>(unit + UNIT_TRANSFORM + 0xC), at<float>(unit + UNIT_TRANSFORM + 0x1C)};
}

static void put(u32 unit, Point to) {
    at(unit + UNIT_TILE) = to.x, at(unit + UNIT_TILE + 4) = to.y;
    if (!is_site(unit)) at<float>(unit + UNIT_TRANSFORM + 0xC) = to.x, at<float>(unit + UNIT_TRANSFORM + 0x1C) = to.y;
}

static float distance(Point one, Point other) {
    float square = (one.x - other.x) * (one.x - other.x) + (one.y - other.y) * (one.y - other.y);
    asm("fsqrt" : "+t"(square));
    return square;
}

static u32 create(int kind, Point where, int seat, bool is_finished = true) {
    u32 type = at(TYPES + 4 * kind), unit = block(kind == TREE ? 0x48 : UNIT_BYTES + sizeof(Mind));
    at(unit) = kind == TREE ? SITE_VTABLE : COMPLEX_VTABLE;
    at(unit + UNIT_OWNER) = player(seat), at(unit + UNIT_TYPE) = type, at(unit + UNIT_STATS) = type + 0x600;
    at(unit + UNIT_HP) = is_finished ? full_hp(unit) : 1;
    id_of(unit) = seat << 24 | ++serials[seat];
    if (kind == TREE) at(unit + UNIT_RESOURCE) = 3, at(unit + UNIT_AMOUNT) = 500;
    else at<u8>(unit + UNIT_FINISHED) = is_finished, at(unit + UNIT_PRODUCING) = -1;
    put(unit, where);
    at(unit + UNIT_NEXT) = at(player(seat) + PLAYER_FIRST_UNIT), at(player(seat) + PLAYER_FIRST_UNIT) = unit;
    return unit;
}

// Its memory and its link stay, so that a walk over the list may go on.
static void remove(u32 unit) {
    u32 link = player(owner(unit)) + PLAYER_FIRST_UNIT;
    while (at(link) && at(link) != unit) link = at(link) + UNIT_NEXT;
    if (at(link)) at(link) = at(unit + UNIT_NEXT);
}

static int made_by(int tech) {
    for (const Kind &kind : KINDS) if (kind.tech == tech) return kind.id;
    return 0;
}

static void order(u32 unit, Task task, Point goal = {}, u32 target = 0) {
    if (is_site(unit) || !stat(unit, STATS_SPEED)) return;
    mind(unit).task = task, mind(unit).goal = goal, mind(unit).origin = place(unit), mind(unit).target = target;
    at(unit + UNIT_GOAL) = task == IDLE ? 0 : (u32)&mind(unit);
}

static bool approach(u32 unit, Point goal, float reach) {
    Point here = place(unit);
    float gap = distance(here, goal);
    float stride = stat(unit, STATS_SPEED) * at<float>(at(SIMULATION) + SIMULATION_STEP_MS) / 1000;
    at<float>(unit + UNIT_SPEED) = gap > reach ? stat(unit, STATS_SPEED) : 0;
    if (gap <= reach) return true;
    float share = gap > stride ? stride / gap : 1;
    put(unit, {here.x + (goal.x - here.x) * share, here.y + (goal.y - here.y) * share});
    return false;
}

static void strike(u32 unit, u32 victim) {
    if ((at(victim + UNIT_HP) -= (int)stat(unit, STATS_ATTACK)) <= 0) remove(victim);
}

static void work(u32 unit, u32 target) {
    Mind &own = mind(unit);
    own.wait_steps = RELOAD_STEPS;
    if (own.task == ATTACK) strike(unit, target);
    if (own.task == ENTER) remove(unit);
    if (own.task == GATHER && (stock(owner(unit), 1)++, --at(target + UNIT_AMOUNT) <= 0)) remove(target);
    if (own.task == REPAIR && (at(target + UNIT_HP) += 250) >= full_hp(target))
        at(target + UNIT_HP) = full_hp(target), at<u8>(target + UNIT_FINISHED) = 1, order(unit, IDLE);
    if (own.task == BOMBARD) EACH_UNIT(other) if (distance(place(other), own.goal) < 1) strike(unit, other);
}

static void produce(u32 unit) {
    int &tech = at(unit + UNIT_PRODUCING);
    if (tech < 0 || ++mind(unit).work_steps < 40) return;
    if (tech == FIRST_ADVANCE + epoch(owner(unit))) epoch(owner(unit))++;
    if (made_by(tech)) {
        u32 made = create(made_by(tech), place(unit), owner(unit));
        if (mind(unit).rally.x) order(made, WALK, mind(unit).rally);
    }
    tech = -1, mind(unit).work_steps = 0;
}

static void act(u32 unit) {
    Mind &own = mind(unit);
    produce(unit);
    own.wait_steps -= own.wait_steps > 0;
    if (own.task == ADVANCE || own.task == IDLE && own.stance == AGGRESSIVE)
        EACH_UNIT(other)
            if (seat && at(player(owner(unit)) + PLAYER_STANCES + 4 * seat) && distance(place(unit), place(other)) < 3)
                order(unit, ATTACK, {}, id_of(other));
    if (own.task == WALK || own.task == ADVANCE || own.task == PATROL) {
        if (approach(unit, own.goal, 0.01f)) order(unit, own.task == PATROL ? PATROL : IDLE, own.origin);
    } else if (own.task == BOMBARD) {
        if (approach(unit, own.goal, 12) && !own.wait_steps) work(unit, 0);
    } else if (own.task != IDLE) {
        u32 target = find(own.target);
        if (!target) order(unit, IDLE);
        else if (approach(unit, place(target), 1) && !own.wait_steps) work(unit, target);
    }
}

static void set_speed(float speed) {
    at<float>(SPEED) = speed, at<float>(at(SIMULATION) + SIMULATION_STEP_MS) = 1000 * speed / 44;
}

// ---- The messages

struct Stream {
    u8 *cursor;
    OPAQUE void write(const void *from, u32 size) { memcpy(cursor, from, size), cursor += size; }
};
#define PUT(member) out.write(&member, sizeof member);

// Published: the sender at 0xA, the payload from 0x10, four bytes of header, and slot 10. Invented: all else.
struct Letter {
    u32 due;
    u8 type, flags, sender;
    u32 unused;
    Letter(u8 type) : type(type) {}
    virtual ~Letter() {}
#define SPARE(number) virtual int spare_##number() { return number; }
    SPARE(1) SPARE(2) SPARE(3)
    virtual void send(Stream &out) const {
        unsigned short mark = 0xEE01;
        PUT(type) PUT(flags) PUT(mark) PUT(sender)
    }
    SPARE(5) SPARE(6) SPARE(7) SPARE(8) SPARE(9)
    virtual void run() = 0;
    virtual int expected_type() = 0;
};

#define MESSAGE(name, id, members, wire)                                \
    struct name : Letter {                                              \
        members;                                                        \
        name() : Letter(id) {}                                          \
        void send(Stream &out) const override { Letter::send(out); wire } \
        void run() override;                                            \
        int expected_type() override { return id; }                     \
    };                                                                  \
    extern "C" Letter *make_##name() { return new name; }               \
    void name::run()
#define SELECTED(unit) \
    for (int index = 0; index < group(sender).count; index++) if (u32 unit = find(group(sender).ids[index]))

static void choose(int sender, u32 id) {
    if (id >> 24 == sender && find(id) && group(sender).count < 64) group(sender).ids[group(sender).count++] = id;
}

MESSAGE(EEMSelectUnit, 0x48, u32 id, PUT(id)) { group(sender).count = 0, choose(sender, id); }
MESSAGE(EEMAddUnitToSelectedGroup, 0x49, u32 id, PUT(id)) { choose(sender, id); }
MESSAGE(EEMRemoveUnitFromSelectedGroup, 0x4A, u32 id, PUT(id)) {
    Group &own = group(sender);
    for (int index = 0; index < own.count; index++) if (own.ids[index] == id) own.ids[index] = own.ids[--own.count];
}
MESSAGE(EEMUnselectAllUnits, 0x4B, , ) { group(sender).count = 0; }
MESSAGE(EEMAttackUnit, 0x4C, bool queued; bool convert; u32 target, PUT(target) PUT(queued) PUT(convert)) {
    SELECTED(unit) if (!convert) order(unit, ATTACK, {}, target);
}
MESSAGE(EEMPathTo, 0x4D, float y; bool together; bool forced; float x; float facing; bool queued; bool rotate,
        PUT(facing) PUT(x) PUT(y) PUT(forced) PUT(rotate) PUT(queued) PUT(together)) {
    SELECTED(unit) if (!rotate) order(unit, forced ? ADVANCE : WALK, {x, y});
}
MESSAGE(EEMGatherResource, 0x51, u32 target; bool queued, PUT(target) PUT(queued)) {
    SELECTED(unit) order(unit, GATHER, {}, target);
}
MESSAGE(EEMResearchTechnology, 0x52, int tech; u32 building; bool five, PUT(building) PUT(tech) PUT(five)) {
    bool is_known = made_by(tech) || tech == SANDALS || tech == HAFTED_TOOLS || tech == FIRST_ADVANCE + epoch(sender);
    if (!is_known || building >> 24 != sender || !find(building) || stock(sender, 0) < 50) return;
    stock(sender, 0) -= 50, at(find(building) + UNIT_PRODUCING) = tech;
}
MESSAGE(EEMBuildUnit, 0x56, int tech; u8 queued; Point to, PUT(to) PUT(tech) PUT(queued)) {
    if (!group(sender).count || !made_by(tech)) return;
    u32 foundation = create(made_by(tech), to, sender, false);
    SELECTED(unit) order(unit, REPAIR, {}, id_of(foundation));
}
MESSAGE(EEMRepairUnit, 0x57, u32 target; bool queued, PUT(target) PUT(queued)) {
    SELECTED(unit) order(unit, REPAIR, {}, target);
}
MESSAGE(EEMHaltSelectedGroup, 0x58, , ) { SELECTED(unit) order(unit, IDLE); }
MESSAGE(EEMBuildWall, 0x59, Point from; Point to; int tech; int seat, PUT(from) PUT(to) PUT(tech) PUT(seat)) {
    int length = distance(from, to);
    for (int piece = 0; piece < length && epoch(seat) >= 2 && made_by(tech); piece++) {
        Point where = {from.x + (to.x - from.x) * piece / length, from.y + (to.y - from.y) * piece / length};
        create(made_by(tech), where, seat, false);
    }
}
MESSAGE(EEMKillUnit, 0x5C, u8 all, PUT(all)) { SELECTED(unit) if (all) remove(unit); }
MESSAGE(EEMGameSpeed, 0x5F, float speed, PUT(speed)) { set_speed(speed); }
MESSAGE(EEMSetRallyGoal, 0x66, u32 building; int target; Point to; u8 queued,
        PUT(to) PUT(target) PUT(building) PUT(queued)) {
    if (find(building) && target == -1) mind(find(building)).rally = to;
}
MESSAGE(EEMHackANewUnit, 0x6B, u8 seat; Point to; int kind, PUT(kind) PUT(to) PUT(seat)) {
    if (seat < SEATS && at(TYPES + 4 * kind)) create(kind, to, seat);
}
MESSAGE(EEMIncrementEpic, 0x6C, , ) { epoch(sender)++; }
MESSAGE(EEMAddPatrolPoint, 0x72, Point to, PUT(to)) { group(sender).patrol = to; }
MESSAGE(EEMPatrol, 0x73, int target, PUT(target)) { SELECTED(unit) order(unit, PATROL, group(sender).patrol); }
MESSAGE(EEMChangeFormation, 0x78, int shape; bool flag, PUT(shape) PUT(flag)) {
    if (!group(sender).count || shape != LINE) return;
    Point first = place(find(group(sender).ids[0]));
    SELECTED(unit) order(unit, WALK, {first.x + index, first.y});
}
MESSAGE(EEMExplore, 0x79, , ) { SELECTED(unit) order(unit, WALK, {place(unit).x + 5, place(unit).y + 5}); }
MESSAGE(EEMLoadGarrison, 0x7B, u32 building; u32 id; u8 flag, PUT(building) PUT(id) PUT(flag)) {
    if (find(id)) order(find(id), ENTER, {}, building);
}
MESSAGE(EEMPayTribute, 0x44, int sums[5]; u8 receiver,
        PUT(sums[0]) PUT(sums[3]) PUT(sums[4]) PUT(sums[2]) PUT(sums[1]) PUT(receiver)) {
    for (int each = 0; each < 5; each++) stock(sender, each) -= sums[each], stock(receiver, each) += sums[each];
}
MESSAGE(EEMSetDiplomaticStance, 0x99, int other; int stance, PUT(other) PUT(stance)) {
    at(player(sender) + PLAYER_STANCES + 4 * other) = stance;
}
MESSAGE(EEMAddRemoveResources, 0x9B, int seat; int resource; int amount; u8 add,
        PUT(amount) PUT(seat) PUT(resource) PUT(add)) {
    stock(seat, resource - 2) += add ? amount : -amount;
}
MESSAGE(EEMSetUnitBehavior, 0x9E, int stance, PUT(stance)) { SELECTED(unit) mind(unit).stance = stance; }
MESSAGE(EEMAttackGround, 0x9F, float x; float y, PUT(x) PUT(y)) { SELECTED(unit) order(unit, BOMBARD, {x, y}); }

// ---- The lockstep

const int GRANT_STEPS = 15;

struct EEServer {
    Letter *waiting[1024];
    int count;
    SPARE(0) SPARE(1) SPARE(2) SPARE(3) SPARE(4) SPARE(5)
    virtual void post(Letter *letter, u32 receivers) {
        if (receivers != 0xFF || letter->type != letter->expected_type() || count == 1024) ExitProcess(9);
        waiting[count++] = letter;
    }
};

// This and `load_game` are what a user does with the mouse.
extern "C" void show_dialog(bool is_open) { at<u8>(DIALOG) = is_open; }

extern "C" void simulate() {
    u32 simulation = at(SIMULATION);
    EEServer &server = *at<EEServer *>(SERVER);
    u32 steps = ++at(simulation + SIMULATION_STEPS);
    if (at<u8>(DIALOG)) return;
    at(simulation + SIMULATION_TIME_MS) += (int)at<float>(simulation + SIMULATION_STEP_MS);
    if (steps % GRANT_STEPS == 0) {
        for (int index = 0; index < server.count; index++) server.waiting[index]->run(), delete server.waiting[index];
        server.count = 0;
    }
    EACH_UNIT(unit) if (!is_site(unit)) act(unit);
}

extern "C" void load_game() {
    at<u8>(DIALOG) = serials[0] = serials[1] = serials[2] = 0;
    for (const Kind &kind : KINDS) {
        u32 type = at(TYPES + 4 * kind.id) = block(0x800), stats = type + 0x600;
        at(type + TYPE_ID) = kind.id, at(type + TYPE_TECH) = kind.tech, at<const char *>(type + TYPE_NAME) = kind.name;
        at(type + TYPE_HP) = at(stats + STATS_HP) = kind.hp, at<float>(stats + STATS_SPEED) = kind.speed;
        at(type + TYPE_ATTACK) = kind.attack, at<float>(stats + STATS_ATTACK) = kind.attack;
        at(type + TYPE_RELOAD_MS) = at(stats + STATS_RELOAD_MS) = 340, at<float>(stats + STATS_RANGE) = 1;
    }
    for (int seat = 0; seat < SEATS; seat++) {
        u32 made = at(PLAYERS + 4 * seat) = block(0x1000);
        at(made + PLAYER_INDEX) = seat, at(made + PLAYER_TECH_TREE) = block(0x600);
        at(made + PLAYER_GROUP) = block(sizeof(Group)), group(seat).ids = (u32 *)block(256);
        for (int other = 1; other < SEATS; other++) at(made + PLAYER_STANCES + 4 * other) = other != seat;
        for (int resource = 0; resource < 5; resource++) stock(seat, resource) = 100 * seat + resource;
    }
    for (int seat = 0; seat < 16; seat++) at(SETUP + 0x38 * seat) = seat == 1 ? 1 : seat == 2 ? 0 : 4;
    at(PLAYER_COUNT) = SEATS, at(LOCAL_PLAYER) = 1, at(UNIT_LIMIT) = 300, at(SETUP + SETUP_VARIANT) = 1;
    at(SIMULATION) = block(0x100), at<EEServer *>(SERVER) = new EEServer(), set_speed(1.5f);
    create(41, {60, 4}, 1), create(32, {58, 4}, 1), create(41, {4, 60}, 2);
    create(TREE, {60, 60}, 0), create(TREE, {62, 60}, 0);
    at(MAP) = block(MAP_SIDE + 4), at(at(MAP) + MAP_SIDE) = 64;
}

static u32 __stdcall run_simulation(void *) {
    for (;; Sleep(1))
        for (int step = 0; step < GRANT_STEPS; step++) ((void (*)())STEP_FUNCTION)();
}

extern "C" void start() {
    if (!strstr(GetCommandLineA(), "-loadgame lastro.ees")) ExitProcess(6);
    load_game();
    CreateThread(0, 0, run_simulation, 0, 0, 0);
    for (;;) Sleep(1000);
}
