// Polls the overview and hands it to each panel. The look-up and the plot poll for themselves.

import { onAction } from "./actions.js";
import { showChanges } from "./changes.js";
import { showDeadLetters } from "./dead.js";
import { showFailure, showHealth } from "./health.js";
import { showPipeline } from "./pipeline.js";
import { poll } from "./poll.js";
import { showRuns } from "./runs.js";
import { get } from "./server.js";
import "./latency.js";
import "./lookup.js";

const interval = 2000;

const refresh = poll(async () => {
  try {
    const { value: overview, age_ms: age } = await get("console/overview");
    showHealth(overview, age);
    showPipeline(overview);
    showChanges(overview);
    showDeadLetters(overview);
    showRuns(overview);
  } catch (error) {
    showFailure(error);
  }
  return interval;
});

onAction(refresh);
