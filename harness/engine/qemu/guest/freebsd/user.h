/* What the probe and its user program, in root.S, agree on. */
#ifndef GUEST_USER_H
#define GUEST_USER_H

#define USER_TEXT 0x200000

/* Shared by every process: a TSC to spin until for each, then a buffer. */
#define USER_SLOTS 0x300000
#define USER_SLOT_SIZE 16
#define USER_BUFFER 0x340000
#define USER_END 0x380000

/* The probe's system call returns one of these, as its error number. */
#define ORDER_NONE 0
#define ORDER_FORK 1
#define ORDER_EXIT 2
#define ORDER_WAIT 3
#define ORDER_SPIN 4

#endif
