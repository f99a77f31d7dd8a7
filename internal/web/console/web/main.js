// Polls the overview and hands it to each panel. The look-up, the shopper's view and the plot poll for themselves.

import { onAction } from "./actions.js";
import { showBrake } from "./brake.js";
import { showChanges } from "./changes.js";
import { showDeadLetters } from "./dead.js";
import { showFailure, showHealth } from "./health.js";
import { showPipeline } from "./pipeline.js";
import { poll } from "./poll.js";
import { showRuns } from "./runs.js";
import { get } from "./server.js";
import { showSources } from "./sources.js";
import "./latency.js";
import "./lookup.js";
import "./shop.js";

const interval = 2000; // feels live, and the server shares one read among all tabs

const refresh = poll(async () => {
  try {
    const { value: overview, age_ms: age } = await get("console/overview");
    showHealth(overview, age);
    showBrake(overview);
    showPipeline(overview);
    showSources(overview);
    showChanges(overview);
    showDeadLetters(overview);
    showRuns(overview);
  } catch (error) {
    showFailure(error);
  }
  return interval;
});

onAction(refresh);
