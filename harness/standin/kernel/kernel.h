/*
 * The part of FreeBSD's kernel interface that a diff may use.  This file is
 * included ahead of every source file, and the usual kernel headers are empty.
 * What is a call in a module built with INVARIANTS is the same call here.
 */
#ifndef STANDIN_KERNEL_H
#define STANDIN_KERNEL_H

#include "base.h"
#include "queue.h"
#include "atomic.h"
#include "libkern.h"
#include "cpu.h"
#include "thread.h"
#include "lock.h"
#include "memory.h"
#include "module.h"

#endif
