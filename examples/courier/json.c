#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Json skip_spaces(Json at) { return at + strspn(at, " \t\r\n"); }

static Json closing_quote(Json text) {
    Json at = text + 1;
    while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
    return at;
}

/* The colon, comma or bracket that follows a value. */
static Json after(Json value) {
    Json at = value;
    for (int depth = 0; *at && (depth > 0 || !strchr(":,]}", *at));) {
        if (*at == '"') at = closing_quote(at);
        if (*at == '[' || *at == '{') depth++;
        if (*at == ']' || *at == '}') depth--;
        if (*at) at++;
    }
    return at;
}

Json json_first(Json list) {
    if (!list || (*list != '[' && *list != '{')) return NULL;
    Json first = skip_spaces(list + 1);
    return strchr("]}", *first) ? NULL : first;
}

Json json_next(Json item) {
    if (!item) return NULL;
    Json end = after(item);
    return *end == ',' || *end == ':' ? skip_spaces(end + 1) : NULL;
}

/* An object reads as a list in which keys and values take turns. */
Json json_member(Json object, const char *key) {
    for (Json name = json_first(object); name; name = json_next(json_next(name)))
        if (json_is(name, key)) return json_next(name);
    return NULL;
}

bool json_is(Json text, const char *expected) {
    size_t length = strlen(expected);
    return text && *text == '"' && strncmp(text + 1, expected, length) == 0 && text[1 + length] == '"';
}

double json_number(Json number, double otherwise) { return number ? strtod(number, NULL) : otherwise; }

void json_copy(Json text, char *copy, size_t size) {
    if (!text || *text != '"') text = "\"\"";
    snprintf(copy, size, "%.*s", (int)(closing_quote(text) - text - 1), text + 1);
}
