// Single, multiple and virtual inheritance. Every method has its own body, so that no linker folds two.
volatile int sink;
void *volatile kept;
#define METHOD(name) __attribute__((noinline)) virtual void name() { sink = __COUNTER__ + 100; }
#ifdef _MSC_VER
#define NO_VTABLE __declspec(novtable)
#else
#define NO_VTABLE
#endif

// Its constructor lets the object escape while it is only a Shape, which keeps its vtable.
struct Shape {
    __attribute__((noinline)) Shape() { kept = this; }
    virtual void area() = 0; METHOD(name) virtual void draw() = 0; int id;
#ifdef DESTRUCTOR
    virtual ~Shape() { sink = 1; }
#endif
};
struct Circle : Shape { METHOD(area) METHOD(draw) METHOD(radius) };
struct Ring : Circle { METHOD(name) METHOD(hole) };
struct Printer { METHOD(print) METHOD(draw) int margin; };
struct Plain { int numbers[3]; };
struct Label : Circle, Printer, Plain { METHOD(draw) METHOD(text) };
struct Badge : Label { METHOD(print) };

struct Device { METHOD(open) METHOD(close) METHOD(reset) int handle; };
struct Reader : virtual Device { METHOD(open) METHOD(read) int got; };
struct Writer : virtual Device { METHOD(close) METHOD(write) int put; };
struct Port : Reader, Writer { METHOD(write) METHOD(flush) int rate; };
struct Sharer : virtual Plain { METHOD(share) double part; };

// Never made on its own, so the optimiser drops its vtable.
struct NO_VTABLE Job { virtual void run() = 0; METHOD(cost) };
struct Copy : Job { METHOD(run) };
struct Move : Job { METHOD(run) METHOD(undo) };

namespace tools { template <class T> struct Box { METHOD(size) }; }

#ifdef OWN_HANDLER
#ifdef _MSC_VER
extern "C" int _purecall() { OWN_HANDLER; }
#else
extern "C" void __cxa_pure_virtual() { OWN_HANDLER; }
#endif
#endif

template <class T> T *made() { T *object = new T; kept = object; return object; }

extern "C" void start() {
    made<Circle>(), made<Ring>(), made<Printer>(), made<Label>(), made<Badge>(), made<Device>(), made<Reader>();
    made<Writer>(), made<Port>(), made<Sharer>(), made<Copy>(), made<Move>(), made<tools::Box<Ring>>();
}

int main() { start(); }
