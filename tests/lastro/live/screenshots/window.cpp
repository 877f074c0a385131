// A Windows program with a framed window: 240x160 inside, white, with a red square from (20, 30) to (60, 70).
struct Rect { int left, top, right, bottom; };
using Procedure = long(__stdcall *)(void *, unsigned, unsigned, long);
struct Class { unsigned style; Procedure procedure; int extra[2]; void *handles[4]; const char *menu, *name; };

extern "C" {
void *__stdcall CreateDesktopA(const char *, void *, void *, unsigned, unsigned, void *);
int __stdcall SetThreadDesktop(void *);
short __stdcall RegisterClassA(Class *);
int __stdcall AdjustWindowRect(Rect *, unsigned, int);
void *__stdcall CreateWindowExA(unsigned, const char *, const char *, unsigned, int, int, int, int, int, int, int, int);
long __stdcall DefWindowProcA(void *, unsigned, unsigned, long);
int __stdcall GetMessageA(void *, void *, unsigned, unsigned);
long __stdcall DispatchMessageA(void *);
void *__stdcall BeginPaint(void *, void *);
int __stdcall EndPaint(void *, void *);
int __stdcall FillRect(void *, Rect *, void *);
void *__stdcall CreateSolidBrush(unsigned);
}

const unsigned WM_PAINT = 15, WS_OVERLAPPEDWINDOW = 0xCF0000, WS_VISIBLE = 0x10000000, GENERIC_ALL = 0x10000000;
Rect inside = {0, 0, 240, 160}, square = {20, 30, 60, 70};

long __stdcall procedure(void *window, unsigned message, unsigned first, long second) {
    if (message != WM_PAINT) return DefWindowProcA(window, message, first, second);
    int paint[16];
    void *context = BeginPaint(window, paint);
    FillRect(context, &inside, CreateSolidBrush(0xFFFFFF));
    FillRect(context, &square, CreateSolidBrush(0x0000FF));
    EndPaint(window, paint);
    return 0;
}

Class kind = {0, procedure, {}, {}, nullptr, "Square"};

extern "C" void start() {
    // Wine's usual desktop has no graphics if the program that opened it, perhaps another test's, had no display.
    SetThreadDesktop(CreateDesktopA("Square", nullptr, nullptr, 0, GENERIC_ALL, nullptr));
    Rect outside = inside;
    AdjustWindowRect(&outside, WS_OVERLAPPEDWINDOW, 0);
    RegisterClassA(&kind);
    int width = outside.right - outside.left, height = outside.bottom - outside.top, message[8];
    CreateWindowExA(0, "Square", "Square", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 50, 60, width, height, 0, 0, 0, 0);
    while (GetMessageA(message, nullptr, 0, 0) > 0) DispatchMessageA(message);
}
