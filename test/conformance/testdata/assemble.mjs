// Prints what the SDK's stream helper makes of the bridge's reply: node assemble.mjs URL PROTOCOL BODY
import OpenAI from "openai";

const [baseURL, protocol, body] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey: "dummy", maxRetries: 0 });
const request = JSON.parse(body);
if (protocol === "chat") {
  console.log(JSON.stringify(await client.chat.completions.stream(request).finalChatCompletion()));
} else {
  const response = await client.responses.stream(request).finalResponse();
  if (response.error) throw new Error(response.error.message);
  console.log(JSON.stringify(response));
}
