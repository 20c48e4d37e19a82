// The data that src/report/page.cpp and dashboard.cpp embed, and the part of the chart library that the page uses.
interface RunName { name: string; id: string; commit: string; time: number | null; conditions?: Record<string, string>; subject?: string; tag?: string; pullRequest?: number | null }
interface Move { before: number; after: number; unit: string; change?: number | null }
interface ChangePoint { start: number; run: number; end: number; kind: string; before: number; after: number; worse: boolean; signal?: number }
interface Named { benchmark: string; metric: string; unit: string; label: string; dimensions: Record<string, string> }
interface Series extends Named {
  workload: string; machine: string; noise: number; lowerIsBetter: boolean; sparse?: true; short?: true; values: string;
  levels: [run: number, value: number][]; changes: ChangePoint[]; spikes: number[]; pool: number; gaps: [first: number, last: number][];
  /** Each holds for the runs of its run's group, until the next one of that group. */
  factors: [run: number, factor: number][];
  /** The table of src/analysis/views/cells.h. `nearest` goes with `spikes`. */
  moved: string; nearest: (number | null)[]; newest?: [run: number, low: number, high: number];
  iterations: Record<string, [number, string][]>;
}
interface Moved extends Named { before: number; after: number | null; change: number | null; interval: [number, number] | null; worse: boolean }
interface Member extends Moved {
  series: number | null; status: string; runs: SignalRuns & { base: number };
  today: number; sequel: "holds" | "shrunk" | "grown" | "back"; resultsBack: number; lines: [figure: Figure, first: number, last: number][];
}
interface MachineOutcome { machine: string; outcome: string; change: number | null }
interface Difference { name: string; before: string; after: string }
interface Suspect { commit: string; pull_request: number | null; subject: string; author: string; score: number; touched: string[]; touched_count: number; functions: string[] }
interface SignalEvent { stage: string; commit: string | null; time: string | null }
interface SignalRuns { start: number; onset: number; end: number }
interface Signal {
  id: string; state: string; kind: string; cause: string; open: boolean; title: string; probability: number;
  status: string; lists: string[]; likelyCause: string; evidence: string | null; remarks: string[]; conditions: Difference[];
  reach: { machine: string; change: number | null }[];
  start: string | null; end: string | null; runs: SignalRuns; harm: number; formerIds: string[];
  commitCount: number; events: SignalEvent[]; owners: string[];
  benchmarks: Member[]; machines: MachineOutcome[]; suspects: Suspect[]; environment: Difference[]; repositories: Difference[]; packages: Difference[]; issue?: string; bisection?: Bisection;
  profile: Explanation | null;
  decision: { verdict: string; reason: string; issue: string | null; culprit: string | null } | null;
}
interface Dashboard {
  runs: RunName[]; signals: Signal[]; series: Series[]; pools: Hardware[]; machines: Machine[]; front: FrontPage; recentResults: number;
  environment: (Difference & { run: number })[]; excluded: (RunName & { reason: string })[];
}
interface Hardware { toldBy: "host" | "cpu" | "results"; names: string[]; kinds: number[]; groups: number[] }
interface Machine { name: string; last: number; isSilent: boolean; urgent: number }
interface Suite { benchmarks: number; lowerIsBetter: boolean; levels: number[]; since: { run: number; move?: Move & { worse: boolean } }[] }
/** A row holds places in `signals`. */
interface FrontPage {
  month: number; urgent: number[][]; suspected: number[][]; settled: number[][]; improved: number[][];
  stopped: number; noisier: number; unstable: number; silent: number; suite: Suite | null;
}
type Figure = "before" | "after" | "today";
interface GridCell extends Move { series: Series; runs: [number, number]; kind: string; size: number; isSpike: boolean }
interface FigureLine { from: number; to: number; value: number; kind: Figure }
interface Compared extends Named {
  verdict: string; base: number | null; new: number | null; change: number | null;
  interval: [number, number] | null; note: string | null; accepted: boolean;
}
interface Comparison { base: string; new: string; gate: string | null; trade: string | null; comparisons: Compared[]; geometric_mean: number | null; notes: string[]; fix: { signal: string; outcome: string } | null }
interface Culprit {
  commit: string | null; value: string | null; package: string | null; from: string | null; to: string | null;
  subject: string; author: string; probability: number; candidates: string[]; repository: string | null;
  confirming_pairs: number; affected_runs?: { before: number; of_before: number; after: number; of_after: number } | null;
  tests: Moved[]; profile: Explanation | null;
}
interface Measured { commit: string; subject: string; position: number; values: number[]; failure: string | null; probability: number }
interface Bisection {
  title: string; explanation: string | null; runs: number; builds: number; culprits: Culprit[]; suspects: Culprit[];
  tests: Moved[]; unexplained?: Moved[]; warnings: string[];
  evidence: (Named & { range: string; commits: number; measured: Measured[] })[];
  logged_test: Named | null; log: { at: string; machine: string | null; seconds: number; value: number | null; failure: string | null }[];
}
interface Frame { name: string; base: number; new: number; callees: Frame[] }
interface Costing { base: number; new: number; real?: boolean | null }
interface Attribution extends Costing {
  flame?: Frame; telling_shares?: boolean;
  functions: (Costing & { name: string; label?: string; share: number; callers: string[]; touched: boolean; touched_caller: string | null })[];
}
interface Explanation extends Attribution {
  unit: string; title?: string; basis?: string | null; cautions?: string[]; label?: string; shows_change?: boolean; idle?: Attribution | null;
  step?: { parts: (Costing & { name: string })[] } | null; cause?: { text: string } | null; changes?: { text: string }[];
}
interface Plot { x: number; y: number; w: number; h: number }
declare class Dygraph {
  constructor(element: HTMLElement, rows: unknown[][], options: object);
  static defaultInteractionModel: { mousedown: unknown };
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  updateOptions(options: object): void;
  destroy(): void;
}
