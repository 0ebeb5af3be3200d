// Sets up a script's globals, and returns the function that calls into it.
(function (/** @type {(line: string) => void} */ log, /** @type {(name: string, json: string) => string} */ runTool) {
  const { parse, stringify } = JSON;
  /** @param {unknown} value */
  const show = (value) => {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return String(value);
    }
  };
  /** @param {unknown[]} values */
  const print = (...values) => log(values.map(show).join(" "));

  globalThis.module = { exports: {} };
  globalThis.exports = module.exports;
  globalThis.console = { log: print, debug: print, info: print, warn: print, error: print };
  globalThis.runTool = (name, args = {}) =>
    parse(runTool(String(name), typeof args === "string" ? args : stringify(args)));

  /**
   * @param {string} name
   * @param {unknown} declared the global of that name, if there is one
   * @param {string} argument as JSON
   * @returns {Promise<string | false>} the result as JSON, or false if the script has no such function
   */
  return async (name, declared, argument) => {
    const owner = [module.exports, module.exports?.default, { [name]: declared }]
      .find((candidate) => typeof candidate?.[name] === "function");
    return owner ? stringify(await owner[name](parse(argument))) : false;
  };
});
