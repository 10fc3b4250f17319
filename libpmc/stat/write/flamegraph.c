// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes the flame graph, which is flamegraph.html with the profile inserted as
 * JSON. The JSON is an object of tables. To keep the page small, each table is
 * one flat array, and the script knows how many values make a row.
 */
#include <string.h>

#include "../base/json.h"
#include "tree.h"
#include "write.h"

#define DATA_MARK "@PROFILE@"

__asm__(".pushsection .rodata\n"
	"stat_flamegraph_page:\n"
	".incbin \"libpmc/stat/write/flamegraph.html\"\n"
	".byte 0\n"
	".popsection");
extern const char stat_flamegraph_page[] __attribute__((visibility("hidden")));

/* A label is the text of a box: a function, or a thread name with no image. */
struct label {
	struct label_key {
		const char *name;
		const struct pmcstat_image *image;
		uint32_t kind; /* enum hwpmc_frame_kind */
		uint32_t is_inlined;
	} key;
};

/* The samples of one event and process whose stacks end at one node. */
struct leaf {
	uint64_t samples;
	uint64_t weight;
	struct leaf_key {
		uint32_t node;
		uint32_t event;
		uint32_t process;
	} key;
};

struct flamegraph {
	struct pmcstat_profile *profile;
	struct stat_groups groups;
	struct stat_set images; /* pointers to the images that labels name */
	struct stat_set labels;
	struct stat_set tree;
	struct stat_set leaves;
	struct stat_json json;
};

static struct stat_node *add_node(struct flamegraph *graph,
				  struct stat_node *parent,
				  struct label_key key,
				  const struct pmcstat_stack *stack)
{
	struct label *label = STAT_SET_GET(&graph->labels, struct label, &key);

	return label ? stat_tree_add(&graph->tree, parent, label, 0, stack) :
		       NULL;
}

static int add_stack(void *context, const struct pmcstat_stack *stack)
{
	struct flamegraph *graph = context;
	struct stat_node *node = add_node(
		graph, NULL, (struct label_key){ .name = stack->thread_name },
		stack);
	struct leaf_key key = {
		.event = graph->groups.columns[stack->event->group],
		.process = stack->process->index,
	};
	struct leaf *leaf;

	for (uint32_t i = stack->nr_frames; node && i--;) {
		const struct pmcstat_frame *frame = stack->frames[i];
		const struct pmcstat_function *function = frame->function;
		struct label_key label = {
			.name = function->name,
			.image = function->image,
			.kind = frame->kind,
			.is_inlined =
				!!(function->flags & PMCSTAT_FUNCTION_INLINED),
		};

		node = add_node(graph, node, label, stack);
	}
	if (!node)
		return -1;
	key.node = stat_set_index(node);
	leaf = STAT_SET_GET(&graph->leaves, struct leaf, &key);
	if (!leaf)
		return -1;
	leaf->samples += stack->samples;
	leaf->weight += stack->weight;
	return 0;
}

static void put_text(struct stat_json *json, const char *text)
{
	char safe[STAT_NAME_BYTES];

	stat_json_string(json, NULL,
			 pmcstat_safe_text(safe, sizeof(safe), text));
}

static void put_events(struct flamegraph *graph)
{
	struct stat_json *json = &graph->json;
	const struct pmcstat_event *event;

	stat_json_begin_array(json, "events");
	STAT_FOR_EACH_POINTER(event, &graph->groups.events) {
		put_text(json, event->spec);
		stat_json_uint(json, NULL,
			       pmcstat_event_is_weighted(event) ||
				       stat_cost_is_weight(graph->profile,
							   event));
		stat_json_uint(json, NULL,
			       !!(event->flags & PMCSTAT_EVENT_OFF_CPU));
	}
	stat_json_end_array(json);
}

static void put_processes(struct flamegraph *graph)
{
	struct stat_json *json = &graph->json;
	const struct pmcstat_process *process;

	stat_json_begin_array(json, "processes");
	for (size_t i = 0;
	     (process = pmcstat_profile_process(graph->profile, i)); i++) {
		put_text(json, process->name);
		stat_json_int(json, NULL, process->pid);
	}
	stat_json_end_array(json);
}

/* Writes the labels, and then the images that they refer to by index. */
static int put_labels(struct flamegraph *graph)
{
	struct stat_json *json = &graph->json;
	const struct pmcstat_image *const *image;
	const struct label *label;

	stat_json_begin_array(json, "labels");
	STAT_FOR_EACH_POINTER(label, &graph->labels.objects) {
		int64_t index = -1;

		if (label->key.image) {
			image = stat_set_get(&graph->images, 0,
					     &label->key.image, sizeof(void *));
			if (!image)
				return -1;
			index = stat_set_index(image);
		}
		put_text(json, label->key.name);
		stat_json_int(json, NULL, index);
		stat_json_uint(json, NULL, label->key.kind);
		stat_json_uint(json, NULL, label->key.is_inlined);
	}
	stat_json_end_array(json);
	stat_json_begin_array(json, "images");
	STAT_FOR_EACH_POINTER(image, &graph->images.objects)
		put_text(json, (*image)->path);
	stat_json_end_array(json);
	return 0;
}

/* The page numbers the nodes from 1, and adds node 0 above all threads. */
static uint32_t node_number(const struct stat_node *node)
{
	return node ? stat_set_index(node) + 1 : 0;
}

static void put_tree(struct flamegraph *graph)
{
	struct stat_json *json = &graph->json;
	const struct stat_node *node;
	const struct leaf *leaf;

	stat_json_begin_array(json, "nodes");
	STAT_FOR_EACH_POINTER(node, &graph->tree.objects) {
		/* The distance back to the parent is usually one digit. */
		stat_json_uint(json, NULL,
			       node_number(node) -
				       node_number(node->key.parent));
		stat_json_uint(json, NULL, stat_set_index(node->key.subject));
	}
	stat_json_end_array(json);
	stat_json_begin_array(json, "leaves");
	STAT_FOR_EACH_POINTER(leaf, &graph->leaves.objects) {
		stat_json_uint(json, NULL, leaf->key.node + 1);
		stat_json_uint(json, NULL, leaf->key.event);
		stat_json_uint(json, NULL, leaf->key.process);
		stat_json_uint(json, NULL, leaf->samples);
		stat_json_uint(json, NULL, leaf->weight);
	}
	stat_json_end_array(json);
}

static void put_warning(void *json, const struct pmcstat_limit *warning)
{
	put_text(json, warning->problem);
	put_text(json, warning->remedy);
}

static int put_data(struct flamegraph *graph)
{
	struct stat_json *json = &graph->json;

	stat_json_begin_object(json, NULL);
	put_events(graph);
	put_processes(graph);
	if (put_labels(graph))
		return -1;
	put_tree(graph);
	stat_json_begin_array(json, "warnings");
	if (pmcstat_profile_limits(graph->profile, put_warning, json))
		return -1;
	stat_json_end_array(json);
	stat_json_end_object(json);
	return 0;
}

int pmcstat_write_flamegraph(struct pmcstat_profile *profile, FILE *out)
{
	const char *mark = strstr(stat_flamegraph_page, DATA_MARK);
	struct flamegraph graph = {
		.profile = profile,
		.json = { .out = out, .is_in_html = true },
	};
	int result = stat_groups_init(&graph.groups, profile);

	if (!result)
		result = pmcstat_profile_stacks(
			profile, profile->options.flags & PMCSTAT_F_INLINE,
			add_stack, &graph);
	if (!result) {
		fwrite(stat_flamegraph_page, 1, mark - stat_flamegraph_page,
		       out);
		result = put_data(&graph);
		fputs(mark + strlen(DATA_MARK), out);
	}
	stat_groups_free(&graph.groups);
	stat_set_free(&graph.images);
	stat_set_free(&graph.labels);
	stat_set_free(&graph.tree);
	stat_set_free(&graph.leaves);
	return stat_write_finish(profile, out, result, "flame graph");
}
