// Keeping something that is on screen in step with the files that it was made from.
import type { Disposable } from "vscode";
import { RequestType } from "vscode-languageclient/node";
import type { Server } from "./server";

export interface Files {
  source: string;
  receipt?: string;
}

export interface View<T> {
  fetch(files: Files): Promise<T>;
  show(fetched: T): void;
  /** What was shown no longer fits the files. */
  expire(reason: string): void;
}

const REVISION = new RequestType<Files, string, void>("algal/revision");
/** As often as the server looks at the disk. */
const POLL_MS = 500;

export class Follower<T> implements Disposable {
  private revision: string | undefined;
  private queue = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isDisposed = false;

  constructor(
    private readonly server: Server,
    public files: Files,
    private readonly view: View<T>,
  ) {}

  /** Brings the view up to date, if the files have changed. The first call starts the polling. */
  catchUp(): Promise<void> {
    return this.enqueue(false);
  }

  /** The same, even if they have not. */
  reload(): Promise<void> {
    return this.enqueue(true);
  }

  moveTo(files: Files): Promise<void> {
    this.files = files;
    return this.reload();
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
  }

  private enqueue(always: boolean): Promise<void> {
    this.queue = this.queue.then(async () => {
      clearTimeout(this.timer);
      const apply = await this.look(always);
      if (this.isDisposed) return;
      apply?.();
      this.timer = setTimeout(() => void this.catchUp(), POLL_MS);
    });
    return this.queue;
  }

  private async look(always: boolean): Promise<(() => void) | undefined> {
    const known = this.revision;
    this.revision = undefined;
    try {
      // Asked first, so that a change during the fetch is seen the next time.
      this.revision = await this.server.request(REVISION, this.files);
      if (this.revision === known && !always) return undefined;
      const fetched = await this.view.fetch(this.files);
      return () => {
        this.view.show(fetched);
      };
    } catch (error) {
      return () => {
        this.view.expire(error instanceof Error ? error.message : String(error));
      };
    }
  }
}
