/* A small X11 game with no profile: a title screen, and then a gun that slides and fires. It keeps to the wall clock. */
#include <X11/Xlib.h>
#include <X11/keysym.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

struct Gun { int32_t id; float x; int32_t shots; } gun = {1, 100, 0};
int32_t is_playing, is_moving, clicked[3], luck, played_ms;
char message[32];

static int64_t now_ms(void) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return now.tv_sec * 1000 + now.tv_usec / 1000;
}

int32_t launch_shot(struct Gun *from, float speed) { return from->shots += speed > 0; }

int32_t fire(int32_t speed) {
    strncpy(message, gun.shots % 2 ? "bang" : "boom", sizeof message - is_playing);
    return launch_shot(&gun, speed);
}

void handle(XEvent *event) {
    KeySym key = event->type <= KeyRelease ? XLookupKeysym(&event->xkey, 0) : 0;
    if (event->type == KeyPress && key == XK_Return) is_playing = 1;
    if (event->type == KeyPress && key == XK_space) fire(event->xkey.state & ShiftMask ? 9 : 3);
    if (key == XK_Right) is_moving = event->type == KeyPress;
    if (event->type == ButtonPress)
        clicked[0] = event->xbutton.x, clicked[1] = event->xbutton.y, clicked[2] = event->xbutton.button;
}

void draw(Display *display, Window window) {
    XClearWindow(display, window);
    XFillRectangle(display, window, DefaultGC(display, 0), gun.x, 50, 20, 20);
    XSync(display, False);
}

void note(double share) { played_ms += share > 1; }

void run_frame(Display *display, Window window, int elapsed_ms) {
    XEvent event;
    while (XPending(display)) XNextEvent(display, &event), handle(&event);
    if (is_moving) gun.x += elapsed_ms / 5.0;
    played_ms += elapsed_ms;
    note(0.1), note(1e-9);
    draw(display, window);
}

int main(void) {
    Display *display = XOpenDisplay(NULL);
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 30, 40, 320, 200, 0, 0, 0xffffff);
    XEvent event;
    XSelectInput(display, window, KeyPressMask | KeyReleaseMask | ButtonPressMask);
    XMapWindow(display, window);
    srand(time(NULL));
    luck = rand();
    for (int frame = 0; frame < 20; frame++) XPending(display), draw(display, window), usleep(10000);
    while (!is_playing) XNextEvent(display, &event), handle(&event);
    for (int64_t last_ms = now_ms();;) {
        usleep(10000);
        int64_t frame_ms = now_ms();
        run_frame(display, window, frame_ms - last_ms);
        last_ms = frame_ms;
    }
}
