/* Reads JSON in place. A value is a pointer to its first character, and NULL stands for one that is absent.
 *
 * The lab sends only valid JSON, already checked against the engine's schemas, so nothing here reports an error.
 */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>
#include <stddef.h>

typedef const char *Json;

Json json_member(Json object, const char *key);

/* for (Json item = json_first(list); item; item = json_next(item)) */
Json json_first(Json list);
Json json_next(Json item);

bool json_is(Json text, const char *expected);
double json_number(Json number, double otherwise);

/* Escapes are kept as they are, so the copy can be printed between quotes again. */
void json_copy(Json text, char *copy, size_t size);

#endif
