// SPDX-License-Identifier: GPL-2.0
/*
 * A session's rings and doorbell page in user space.
 *
 * Pages are inserted on faults, so that they can be taken back at any time. A
 * process that is using them then is given ordinary memory in their place: it
 * gets an error code from its next call, and neither a signal nor wrong data.
 */

#include <linux/fs.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/vmalloc.h>

#include "session.h"

/* Each region starts at a multiple of this file offset. */
#define REGION_STRIDE	SZ_256M
#define REGION_PAGES	(REGION_STRIDE >> PAGE_SHIFT)

/* No page may hold the doorbells of two AMIs. */
static_assert(PAGE_SIZE <= REVERE_AMI_SW_STRIDE);

static size_t region_size(const struct revere_session *session, enum revere_region region)
{
	if (region < REVERE_REGION_TX)
		return PAGE_SIZE;
	return PAGE_ALIGN(session->args.slots * session->args.message_size);
}

static void *remains_of(const struct revere_session *session, enum revere_region region)
{
	if (region < REVERE_REGION_TX)
		return session->mapping.remains;
	return session->mapping.remains + PAGE_SIZE +
	       (region - REVERE_REGION_TX) * region_size(session, region);
}

/* Allocates the regions, and says in the session's arguments where they are. */
int revere_mapping_alloc(struct revere_session *session)
{
	struct revere_session_args *args = &session->args;
	enum revere_region first = REVERE_REGION_SHADOW;

	args->doorbell_size = REVERE_AMI_REGS_SIZE;
	args->doorbell_offset = REVERE_REGION_DOORBELL * REGION_STRIDE;
	args->shadow_offset = REVERE_REGION_SHADOW * REGION_STRIDE;
	args->tx = (struct revere_ring_layout){
		.slots_offset = REVERE_REGION_TX * REGION_STRIDE,
		.read_index = REVERE_TX_READ_INDEX(REVERE_SESSION_AMS),
		.write_index = REVERE_TX_WRITE_INDEX(REVERE_SESSION_AMS),
	};
	args->rx = (struct revere_ring_layout){
		.slots_offset = REVERE_REGION_RX * REGION_STRIDE,
		.read_index = REVERE_RX_READ_INDEX(REVERE_SESSION_AMS),
		.write_index = REVERE_RX_WRITE_INDEX(REVERE_SESSION_AMS),
	};

	/* Only type B copies its indices to memory. */
	if (FIELD_GET(REVERE_IDR_AMI_TYPE, session->fn->idr) != REVERE_IDR_AMI_TYPE_B) {
		args->shadow_offset = args->doorbell_offset;
		first = REVERE_REGION_TX;
	}

	for (enum revere_region region = first; region < REVERE_REGIONS; region++) {
		int ret = revere_dma_alloc(session->fn, &session->mapping.dma[region],
					   region_size(session, region));

		if (ret)
			return ret;
	}
	return 0;
}

static vm_fault_t insert_memory(struct vm_fault *vmf, const void *page)
{
	unsigned long pfn = is_vmalloc_addr(page) ? vmalloc_to_pfn(page) :
						    page_to_pfn(virt_to_page(page));

	/* Not the area's own protection, which for a doorbell is uncached. */
	return vmf_insert_pfn_prot(vmf->vma, vmf->address, pfn,
				   vm_get_page_prot(vmf->vma->vm_flags));
}

static vm_fault_t session_fault(struct vm_fault *vmf)
{
	struct revere_session *session = vmf->vma->vm_private_data;
	size_t offset = (vmf->pgoff % REGION_PAGES) << PAGE_SHIFT;
	enum revere_region region = vmf->pgoff / REGION_PAGES;
	struct revere_mapping *mapping = &session->mapping;
	struct revere_backend *backend;

	guard(mutex)(&mapping->lock);
	if (mapping->revoked && !mapping->remains)
		return VM_FAULT_SIGBUS;
	if (mapping->revoked)
		return insert_memory(vmf, remains_of(session, region) + offset);
	if (region != REVERE_REGION_DOORBELL)
		return insert_memory(vmf, mapping->dma[region].cpu + offset);

	backend = session->fn->backend;
	if (!backend->regs)
		return insert_memory(vmf, backend->ops->ami_page(backend, session->ami));
	return vmf_insert_pfn(vmf->vma, vmf->address,
			      PHYS_PFN(backend->regs_phys + REVERE_AMI_SW_PAGE(session->ami)));
}

static const struct vm_operations_struct session_vm_operations = {
	.fault = session_fault,
};

int revere_mapping_mmap(struct revere_session *session, struct vm_area_struct *vma)
{
	unsigned long region = vma->vm_pgoff / REGION_PAGES;
	struct revere_mapping *mapping = &session->mapping;

	if (region >= REVERE_REGIONS ||
	    vma->vm_pgoff % REGION_PAGES + vma_pages(vma) > PFN_DOWN(region_size(session, region)))
		return -EINVAL;

	guard(mutex)(&mapping->lock);
	if (mapping->revoked)
		return session->error;
	if (region != REVERE_REGION_DOORBELL && !mapping->dma[region].cpu)
		return -EINVAL;

	if (region == REVERE_REGION_DOORBELL && session->fn->regs)
		vma->vm_page_prot = pgprot_noncached(vma->vm_page_prot);
	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_ops = &session_vm_operations;
	vma->vm_private_data = session;
	if (!mapping->space)
		mapping->memcg = get_mem_cgroup_from_mm(vma->vm_mm);
	mapping->space = vma->vm_file->f_mapping;
	return 0;
}

/* On return, the session's user can reach neither the function nor its memory. */
void revere_mapping_revoke(struct revere_session *session)
{
	struct revere_mapping *mapping = &session->mapping;
	size_t ring_size = region_size(session, REVERE_REGION_TX);
	struct mem_cgroup *previous;

	guard(mutex)(&mapping->lock);
	mapping->revoked = true;
	if (!mapping->space)
		return;

	/* First, so that every reply the user has learnt of is in the copy. */
	unmap_mapping_range(mapping->space, 0, 0, true);

	/* The user can cause this at will, and keep the copy for as long as it likes. */
	previous = set_active_memcg(mapping->memcg);
	mapping->remains = __vmalloc(PAGE_SIZE + 2 * ring_size, GFP_KERNEL_ACCOUNT);
	set_active_memcg(previous);
	if (!mapping->remains)
		return;
	memset64(mapping->remains, REVERE_INDEX_FAILED, PAGE_SIZE / sizeof(u64));
	for (enum revere_region region = REVERE_REGION_TX; region < REVERE_REGIONS; region++)
		memcpy(remains_of(session, region), mapping->dma[region].cpu, ring_size);
}

/* Frees the regions, which neither the function nor the user can reach any more. */
void revere_mapping_release(struct revere_session *session)
{
	for (enum revere_region region = 0; region < REVERE_REGIONS; region++)
		revere_dma_free(session->fn, &session->mapping.dma[region]);
}

void revere_mapping_free(struct revere_session *session)
{
	vfree(session->mapping.remains);
	mem_cgroup_put(session->mapping.memcg);
	mutex_destroy(&session->mapping.lock);
}
