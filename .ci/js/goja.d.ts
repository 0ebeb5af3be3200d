declare var module: { exports: any };
declare var exports: any;
declare var console: Record<string, (...values: unknown[]) => void>;
declare var runTool: (name: unknown, args?: unknown) => unknown;
