// The page's connection to its room: listening for changes, fetching, and coming back after a failure.

/** The server speaks at least every ten seconds, so this much silence means that the line is dead. */
const SILENCE_MS = 25_000;
/** Presence fades without any record arriving. */
const REFRESH_MS = 20_000;
const MAX_RETRY_MS = 8000;

/** The server answered, and said no. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** @param {Record<string, string>} query */
export async function ask(query) {
  const answer = await fetch(`?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(SILENCE_MS) });
  if (answer.ok) return answer.json();
  const isOurs = answer.headers.get("content-type")?.startsWith("text/plain");
  throw new Refused(answer.status, isOurs ? (await answer.text()).slice(0, 300) : "");
}

/**
 * Calls `load` whenever the room may have changed: never twice at once, and less often the longer it takes.
 * @param {() => Promise<void>} load
 * @param {(isLive: boolean, cause?: unknown) => void} report
 * @returns {() => void} Asks for a load.
 */
export function follow(load, report) {
  /** @type {EventSource | null} */
  let stream = null;
  let failures = 0;
  let timer = 0;
  let isLoading = false;
  let isWanted = false;

  async function refresh() {
    isWanted = true;
    if (isLoading || document.hidden) return;
    isLoading = true;
    while (isWanted) {
      isWanted = false;
      const began = performance.now();
      try {
        await load();
        if (stream?.readyState === EventSource.OPEN) {
          failures = 0;
          report(true);
        }
      } catch (error) {
        fail(error);
      }
      const pause = Math.min(Math.max(250, 2 * (performance.now() - began)), 5000);
      await new Promise((resume) => setTimeout(resume, pause));
    }
    isLoading = false;
  }

  /** @param {unknown} [cause] */
  function fail(cause) {
    report(false, cause);
    if (!stream) return;
    stream.close();
    stream = null;
    clearTimeout(timer);
    timer = setTimeout(connect, Math.min(500 * 2 ** failures++, MAX_RETRY_MS) * (0.5 + Math.random() / 2));
  }

  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(fail, SILENCE_MS);
  }

  function connect() {
    stream = new EventSource("?part=events");
    stream.onmessage = (event) => {
      expectMore();
      if (event.data === "changed") refresh();
    };
    // A stream does not say why it failed, and a fetch does.
    stream.onerror = () => {
      fail();
      refresh();
    };
    expectMore();
  }

  connect();
  setInterval(refresh, REFRESH_MS);
  document.addEventListener("visibilitychange", refresh);
  return refresh;
}
