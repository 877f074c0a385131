/* Preloaded into a program, it gives it a window: 240x160, red, with a blue square. It needs no X headers. */
void *XOpenDisplay(const char *);
unsigned long XDefaultRootWindow(void *);
unsigned long XCreateSimpleWindow(void *, unsigned long, int, int, unsigned, unsigned, unsigned, unsigned long,
                                  unsigned long);
int XMapWindow(void *, unsigned long);
int XSync(void *, int);

__attribute__((constructor)) static void show(void) {
    void *display = XOpenDisplay(0);
    unsigned long window = XCreateSimpleWindow(display, XDefaultRootWindow(display), 0, 0, 240, 160, 0, 0, 0xFF0000);
    XMapWindow(display, XCreateSimpleWindow(display, window, 20, 20, 40, 40, 0, 0, 0x0000FF));
    XMapWindow(display, window);
    XSync(display, 0);
}
