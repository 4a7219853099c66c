from openai import OpenAI

reply = OpenAI().chat.completions.create(model="mock", messages=[{"role": "user", "content": "Hello"}])
print(reply.choices[0].message.content)
