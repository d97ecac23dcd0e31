// A chat endpoint on loopback, in place of a model.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const NOTES = "Sync is twice as fast, and works offline.\nExports keep their folders.";

/** A story's first piece is sent at once, and its last when `finish` is called. */
export async function startModel() {
  const model = { asked: [], dropped: 0, beginning: "Once upon ", finish: () => {} };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const prompt = JSON.stringify(body.messages);
    model.asked.push(prompt);
    if (!body.stream) {
      const message = { role: "assistant", content: answerTo(prompt) };
      response.setHeader("Content-Type", "application/json");
      return response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
    }
    const send = (content, finish_reason) =>
      response.write(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`);
    const end = (content) => {
      send(content, "stop");
      response.end("data: [DONE]\n\n");
    };
    response.setHeader("Content-Type", "text/event-stream");
    if (!prompt.includes("Write a story")) return end(answerTo(prompt));
    send(model.beginning, null);
    model.finish = () => end("a time.");
    response.on("close", () => response.writableEnded || model.dropped++);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1`, stop });
}

function answerTo(prompt) {
  if (prompt.includes("Extract the invoice")) {
    return JSON.stringify({ vendor: "Mill", lines: [{ name: "Flour", cents: 4200 }], total_cents: 4200 });
  }
  if (prompt.includes("merchant")) {
    const isMeal = prompt.includes("Dinner");
    return JSON.stringify({
      merchant: "Shop",
      category: isMeal ? "meals" : "travel",
      cents: isMeal ? 6400 : 42000,
    });
  }
  return NOTES;
}
