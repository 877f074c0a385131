// Runs the line in the variable LINE exactly as it is. Wine would quote it anew if it came as an argument.
#define WINDOWS extern "C" __declspec(dllimport)
WINDOWS unsigned __stdcall GetEnvironmentVariableA(const char *name, char *value, unsigned size);
WINDOWS int __stdcall CreateProcessA(char *, char *line, void *, void *, int inherit, unsigned, void *, char *,
                                     void *startup, void *process);
WINDOWS unsigned __stdcall WaitForSingleObject(void *handle, unsigned milliseconds);
WINDOWS void __stdcall ExitProcess(unsigned status);

static char line[2000];
static unsigned startup[17] = {sizeof startup};
static void *process[4];

extern "C" void start() {
    GetEnvironmentVariableA("LINE", line, sizeof line);
    if (!CreateProcessA(0, line, 0, 0, 1, 0, 0, 0, startup, process)) ExitProcess(1);
    ExitProcess(WaitForSingleObject(process[0], 60000));
}
