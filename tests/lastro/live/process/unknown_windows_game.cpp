// A Windows game with no profile: a gun that slides by the system's clock while a key is down, and fires at a click.
using Procedure = long(__stdcall *)(void *, unsigned, unsigned, long);
struct Class { unsigned style; Procedure procedure; int extra[2]; void *handles[4]; const char *menu, *name; };

extern "C" {
void *__stdcall CreateDesktopA(const char *, void *, void *, unsigned, unsigned, void *);
int __stdcall SetThreadDesktop(void *);
short __stdcall RegisterClassA(Class *);
void *__stdcall CreateWindowExA(unsigned, const char *, const char *, unsigned, int, int, int, int, int, int, int, int);
long __stdcall DefWindowProcA(void *, unsigned, unsigned, long);
int __stdcall PeekMessageA(void *, void *, unsigned, unsigned, unsigned);
long __stdcall DispatchMessageA(void *);
unsigned __stdcall GetTickCount();
void __stdcall Sleep(unsigned);

volatile int x, is_moving, clicked;

__declspec(noinline) int __stdcall aim(int point) { return clicked = point; }
__declspec(noinline) int fire(int point) { return aim(point) + 1; }
}

const unsigned WM_KEYDOWN = 0x100, WM_KEYUP = 0x101, WM_LBUTTONDOWN = 0x201, VK_RIGHT = 0x27;
const unsigned WS_POPUP = 0x80000000, WS_VISIBLE = 0x10000000, GENERIC_ALL = 0x10000000;

long __stdcall procedure(void *window, unsigned message, unsigned first, long second) {
    if ((message == WM_KEYDOWN || message == WM_KEYUP) && first == VK_RIGHT) is_moving = message == WM_KEYDOWN;
    if (message == WM_LBUTTONDOWN) fire(second);
    return DefWindowProcA(window, message, first, second);
}

Class kind = {0, procedure, {}, {}, nullptr, "Gun"};

extern "C" void start() {
    // Wine's usual desktop has no graphics if the program that opened it, perhaps another test's, had no display.
    SetThreadDesktop(CreateDesktopA("Gun", nullptr, nullptr, 0, GENERIC_ALL, nullptr));
    RegisterClassA(&kind);
    CreateWindowExA(0, "Gun", "Gun", WS_POPUP | WS_VISIBLE, 50, 60, 240, 160, 0, 0, 0, 0);
    for (unsigned last = GetTickCount();;) {
        int message[8];
        while (PeekMessageA(message, nullptr, 0, 0, 1)) DispatchMessageA(message);
        Sleep(10);
        unsigned now = GetTickCount();
        if (is_moving) x = x + now - last;
        last = now;
    }
}
