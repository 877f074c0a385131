// Says that it ran, and with what command line.
extern "C" __declspec(dllimport) char *__stdcall GetCommandLineA();
extern "C" __declspec(dllimport) void __stdcall ExitProcess(unsigned status);
extern "C" __declspec(dllimport) int _write(int file, const void *bytes, unsigned count);
extern "C" unsigned strlen(const char *text);

extern "C" void start() {
    _write(1, "ran ", 4);
    _write(1, GetCommandLineA(), strlen(GetCommandLineA()));
    ExitProcess(0);
}
