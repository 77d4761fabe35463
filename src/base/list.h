/*
 * Doubly linked lists whose links lie in their elements, as <sys/queue.h> has them, which musl
 * lacks. A list of zeros is empty. The macros read their arguments more than once.
 */
#ifndef EP_BASE_LIST_H
#define EP_BASE_LIST_H

#include <stddef.h>

#define EP_LIST_OF(type)                                                                           \
    struct {                                                                                       \
        struct type *first, *last;                                                                 \
    }

/* An element has one for each list that it can be in at a time. `link` below names that member. */
#define EP_LINK_OF(type)                                                                           \
    struct {                                                                                       \
        struct type *previous, *next;                                                              \
    }

#define EP_LIST_CLEAR(list) ((list)->first = (list)->last = NULL)

#define EP_LIST_EACH(element, list, link)                                                          \
    for ((element) = (list)->first; (element); (element) = (element)->link.next)

/* The pointers that lead to an element from before it and from after it. */
#define EP_LIST_WAY_FORWARD(list, element, link)                                                   \
    (*((element)->link.previous ? &(element)->link.previous->link.next : &(list)->first))
#define EP_LIST_WAY_BACK(list, element, link)                                                      \
    (*((element)->link.next ? &(element)->link.next->link.previous : &(list)->last))

#define EP_LIST_INSERT(list, element, link, before, after)                                         \
    do {                                                                                           \
        (element)->link.previous = (before);                                                       \
        (element)->link.next = (after);                                                            \
        EP_LIST_WAY_FORWARD(list, element, link) = (element);                                      \
        EP_LIST_WAY_BACK(list, element, link) = (element);                                         \
    } while (0)

#define EP_LIST_PREPEND(list, element, link)                                                       \
    EP_LIST_INSERT(list, element, link, NULL, (list)->first)
#define EP_LIST_APPEND(list, element, link) EP_LIST_INSERT(list, element, link, (list)->last, NULL)

#define EP_LIST_REMOVE(list, element, link)                                                        \
    do {                                                                                           \
        EP_LIST_WAY_FORWARD(list, element, link) = (element)->link.next;                           \
        EP_LIST_WAY_BACK(list, element, link) = (element)->link.previous;                          \
    } while (0)

#endif
