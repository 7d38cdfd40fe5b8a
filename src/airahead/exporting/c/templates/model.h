{% from "parts.j2" import array, guarded %}
{% set P = prefix | upper %}
{% set meanings = {
  "window": "the station's own readings, oldest first",
  "neighbours": "the targets, averaged over the neighbours that measured them",
  "peers": "the targets at each neighbour in turn, the closest first",
  "bearings": "kilometres east and north to each neighbour in turn; 0 if unknown",
  "weather": "the forecast for each lead; all NAN if there is none",
  "clock": "see " ~ prefix ~ "_set_clock",
} %}
/* Written by airahead: the model {{ title | replace("/", " ") | quoted }} in {{ precision }}, for {{ layout.leads }} steps of {{ step }}.
   C99; link with -lm. It has no heap and no state of its own. Whatever was not measured is NAN. */
{% call guarded(prefix) %}
#define {{ P }}_STEP_SECONDS {{ layout.step.total_seconds() | int }}
#define {{ P }}_LEADS {{ layout.leads }}
#define {{ P }}_QUANTILES {{ whole.outputs.quantiles[1] }} /* {{ levels }} */
#define {{ P }}_MEDIAN {{ whole.outputs.quantiles[1] // 2 }}
{% for kind, variables in columns.items() %}

#define {{ P }}_COLUMNS_OF_{{ kind | upper }} {{ variables | length }}
enum {
{% for constant, name, unit in variables %}
  {{ P }}_{{ kind | upper }}_{{ constant }}{{ "," if not loop.last }}{{ " /* %s */" % unit if unit }}
{% endfor %}
};
extern const char *const {{ prefix }}_{{ kind }}_names[{{ variables | length }}];
{% endfor %}

typedef struct {
{% for name, shape in whole.inputs.items() %}
  {{ array(name, shape) }} /* {{ meanings[name] }} */
{% endfor %}
} {{ prefix }}_inputs;

typedef struct {
  {{ array("mean", whole.outputs.mean) }} /* [lead][target]; lead 0 is the step after the newest reading */
  {{ array("quantiles", whole.outputs.quantiles) }} /* [lead][quantile][target] */
} {{ prefix }}_outputs;

/* Scratch room for one call at a time. It needs no setting up, and may serve other purposes between calls. */
typedef struct { float cells[{{ [whole.work, streamed.work] | max }}]; } {{ prefix }}_work;

/* A forecast from a whole window. */
void {{ prefix }}_forecast(const {{ prefix }}_inputs *inputs, {{ prefix }}_outputs *outputs, {{ prefix }}_work *work);

/* `time` is when the newest reading's step began, on the local clock: Unix time plus the zone's offset in seconds. */
void {{ prefix }}_set_clock({{ prefix }}_inputs *inputs, int64_t time);

/* One step's means. */
typedef struct {
  int64_t time; /* as for {{ prefix }}_set_clock */
{% for name, shape in whole.inputs.items() if name not in ("clock", "weather") %}
  {{ array(name, shape[1:]) }}
{% endfor %}
{% if "weather" in whole.inputs %}
  const float *weather; /* as in {{ prefix }}_inputs, or NULL */
{% endif %}
} {{ prefix }}_reading;

/* The window so far{{ ", and the convolutions' columns" if streamed.kept }}. It holds no pointer, so it can be copied or kept over a sleep. */
typedef struct {
  {{ prefix }}_inputs inputs;
{% if streamed.kept %}
  float kept[{{ streamed.kept }}];
{% endif %}
} {{ prefix }}_stream;

/* Begins with an empty window. */
void {{ prefix }}_reset({{ prefix }}_stream *stream);

/* Call it once for every step, with NAN for a step that was missed. With NULL outputs it only keeps the reading. */
void {{ prefix }}_push({{ prefix }}_stream *stream, const {{ prefix }}_reading *reading, {{ prefix }}_outputs *outputs, {{ prefix }}_work *work);

/* 1 if a built-in window gives the forecast that it should, else 0. */
int {{ prefix }}_self_test({{ prefix }}_outputs *outputs, {{ prefix }}_work *work);
{% endcall %}

