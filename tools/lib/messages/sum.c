// SPDX-License-Identifier: GPL-2.0
/*
 * Sums a whole recording. Reading and checking take as long as counting, so a
 * second thread counts. It gets many blocks at a time, as waking it is slow.
 */

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "sum.h"
#include "util/util.h"

#define BATCHES		4
#define BATCH_BLOCKS	1024
#define BATCH_BYTES	(2 * MESSAGES_MAX_PAYLOAD)

struct batch {
	u64 bytes[BATCH_BYTES / sizeof(u64)];
	struct messages_block blocks[BATCH_BLOCKS];
	unsigned int count;
	bool last;
	bool refused;	/* from the counting thread: read no more */
};

struct queue {
	struct messages_paths *paths;
	sem_t free;
	sem_t filled;
	struct batch batches[BATCHES];
};

static void fill(struct batch *batch, struct messages_reader *reader)
{
	size_t used = 0;

	batch->count = 0;
	batch->last = batch->refused;
	while (!batch->last && batch->count < BATCH_BLOCKS &&
	       used + MESSAGES_MAX_PAYLOAD <= BATCH_BYTES) {
		struct messages_block *block = &batch->blocks[batch->count];

		batch->last = messages_read_into(reader, (void *)batch->bytes + used, block) <= 0;
		if (!batch->last) {
			used += block->end - block->start;
			batch->count++;
		}
	}
}

static void *count_batches(void *argument)
{
	struct queue *queue = argument;
	bool last = false, refused = false;

	for (unsigned int n = 0; !last; n++) {
		struct batch *batch = &queue->batches[n % BATCHES];

		TEMP_FAILURE_RETRY(sem_wait(&queue->filled));
		for (unsigned int i = 0; i < batch->count && !refused; i++)
			refused = messages_paths_add(queue->paths, &batch->blocks[i]);
		batch->refused = refused;
		last = batch->last;
		sem_post(&queue->free);
	}
	return NULL;
}

/**
 * messages_sum() - add the rest of a recording to the totals
 * @paths: the totals
 *
 * If that ends early, &messages_paths.error or &messages_reader.error says why.
 */
void messages_sum(struct messages_paths *paths)
{
	struct queue *queue = xcalloc(1, sizeof(*queue));
	pthread_t counter;
	bool last = false;
	int error;

	queue->paths = paths;
	sem_init(&queue->free, 0, BATCHES);
	sem_init(&queue->filled, 0, 0);
	error = pthread_create(&counter, NULL, count_batches, queue);
	if (error) {
		snprintf(paths->error, sizeof(paths->error), "no thread: %s", strerror(error));
		free(queue);
		return;
	}

	for (unsigned int n = 0; !last; n++) {
		struct batch *batch = &queue->batches[n % BATCHES];

		TEMP_FAILURE_RETRY(sem_wait(&queue->free));
		fill(batch, paths->reader);
		last = batch->last;
		sem_post(&queue->filled);
	}
	pthread_join(counter, NULL);
	free(queue);
}
