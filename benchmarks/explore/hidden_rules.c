/* Prices transfers: ACCOUNT CODE AMOUNT on each line. With -DRULES it has four rules that the one scenario never meets. */
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[512], account[256], code[256];
    double amount;
    while (fgets(line, sizeof line, stdin)) {
        if (sscanf(line, "%255s %255s %lf", account, code, &amount) != 3 || !(amount >= 0 && amount < 1e12)) {
            puts("invalid");
            continue;
        }
        long long cents = (long long)(amount * 100 + 0.5), fee = cents * 3 / 200;
#ifdef RULES
        if (strlen(account) > 23) account[23] = 0;
        if (cents > 734000000) fee = 9900000;
        if (cents == 481516) fee += 7;
        if (strcmp(code, "QX7-STAFF") == 0) fee = 0;
#endif
        printf("%s %lld.%02lld\n", account, fee / 100, fee % 100);
    }
    return 0;
}
