/* A model of src/engine/job/doorbell.c, for spin. Sleeps have no deadline here, so a lost wake-up is a
 * deadlock. Two sleepers share a bit, as ranks 32 apart do, and each waits for two messages.
 * Memory is sequentially consistent, as it is for ll_doorbell_ring().
 * Each FAULT_ macro plants a mistake that the check must find. */
#define SLEEPERS 2
#define MESSAGES 2

byte rings;
bool armed;
byte inbox[SLEEPERS];
bool asleep[SLEEPERS];

inline wake() {
#ifdef FAULT_CLEAR_LAST
    rings++;
    atomic { asleep[0] = false; asleep[1] = false }
    armed = false
#else
    armed = false;
    rings++;
    atomic { asleep[0] = false; asleep[1] = false }
#endif
}

active [SLEEPERS] proctype sleeper() {
    byte taken, ticket;
    do
    :: taken == MESSAGES -> break
    :: taken < MESSAGES && inbox[_pid] > taken -> taken++
    :: else ->
#ifdef FAULT_TICKET_LAST
        armed = true;
        ticket = rings;
#else
        ticket = rings;
        armed = true;
#endif
        if
#ifndef FAULT_NO_SECOND_POLL
        :: inbox[_pid] > taken -> skip
#endif
        :: else ->
            atomic { asleep[_pid] = (rings == ticket) }
            !asleep[_pid]
        fi
    od
}

active [SLEEPERS] proctype ringer() {
    byte sent;
    do
    :: sent == MESSAGES -> break
    :: else ->
        inbox[_pid - SLEEPERS]++;
        sent++;
        if
        :: armed -> wake()
        :: else -> skip
        fi
    od
}
