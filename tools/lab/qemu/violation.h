/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LAB_VIOLATION_H
#define _LAB_VIOLATION_H

/**
 * lab_violation() - report that the guest broke a rule of the hardware
 * @unit: the model that noticed
 * @message: what the guest did
 *
 * The report fails the lab's run.
 */
void lab_violation(const char *unit, const char *message);

#endif /* _LAB_VIOLATION_H */
