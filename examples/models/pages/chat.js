import { openChat } from '../chat.js';
import { byId, element, onModel, onSubmit, say } from './page.js';

/** @type {Awaited<ReturnType<typeof openChat>>} */
let chat;
/** @type {import('../files/tokenizer.js').Message[]} */
let messages = [];
let isStopped = false;

function startAnew() {
  messages = [];
  byId('messages').replaceChildren();
}

/** @type {(role: string, text: string) => HTMLElement} */
const show = (role, text) => byId('messages').appendChild(element('p', { className: role }, text));

onModel(async (gpu, folder, options) => {
  chat = await openChat(gpu, folder, options);
  startAnew();
});
byId('anew').addEventListener('click', startAnew);
byId('stop').addEventListener('click', () => {
  isStopped = true;
});

onSubmit('ask', async () => {
  const question = { role: 'user', content: byId('message').value };
  const sampling = { temperature: byId('temperature').valueAsNumber, topK: 40, topP: 0.9 };
  byId('message').value = '';
  show('user', question.content);
  const shown = show('assistant', '');
  say('Reading');
  isStopped = false;
  byId('stop').hidden = false;
  try {
    let [count, start] = [0, 0];
    for await (const text of chat.reply([...messages, question], sampling)) {
      shown.textContent = text;
      if (count === 0) start = performance.now();
      else say(`${((1000 * count) / (performance.now() - start)).toFixed(1)} tokens a second`);
      count++;
      if (isStopped) break;
    }
    if (count < 2) say('Ready');
    messages.push(question, { role: 'assistant', content: shown.textContent ?? '' });
  } finally {
    byId('stop').hidden = true;
  }
});
