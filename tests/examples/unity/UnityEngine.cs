// Stand-ins for the few of Unity's types that the example uses. They follow Unity's scripting reference.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public class MonoBehaviour { }

    // Fills the public fields of [Serializable] types, skips what has no field, and leaves a field alone for null.
    // It is stricter than Unity's: a value that does not fit its field is an error.
    public static class JsonUtility
    {
        static readonly Regex Token = new Regex(@"""(\\.|[^""\\])*""|[{}\[\]]|[^\s,:{}\[\]]+");

        public static T FromJson<T>(string json) =>
            (T)Read(new Queue<string>(Token.Matches(json).Cast<Match>().Select(each => each.Value)), typeof(T));

        // Without a type, the value is skipped.
        static object Read(Queue<string> tokens, Type type)
        {
            var token = tokens.Dequeue();
            if (token == "{") return ReadObject(tokens, type);
            if (token == "[") return ReadArray(tokens, type);
            if (token == "null" || type == null) return null;
            if (type == typeof(string)) return Regex.Unescape(token.Substring(1, token.Length - 2));
            return Convert.ChangeType(token, type, CultureInfo.InvariantCulture);
        }

        static object ReadObject(Queue<string> tokens, Type type)
        {
            if (type != null && (!type.IsSerializable || type.IsPrimitive || typeof(IEnumerable).IsAssignableFrom(type)))
                throw new ArgumentException($"Unity cannot read an object into {type}");
            var made = type == null ? null : Activator.CreateInstance(type);
            while (tokens.Peek() != "}")
            {
                var name = (string)Read(tokens, typeof(string));
                var field = type?.GetField(name);
                var value = Read(tokens, field?.FieldType);
                if (value != null) field.SetValue(made, value);
            }
            tokens.Dequeue();
            return made;
        }

        static object ReadArray(Queue<string> tokens, Type type)
        {
            var items = new ArrayList();
            while (tokens.Peek() != "]") items.Add(Read(tokens, type?.GetElementType()));
            tokens.Dequeue();
            return type == null ? null : items.ToArray(type.GetElementType());
        }
    }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        Action<T> listeners;
        public void AddListener(Action<T> listener) => listeners += listener;
        public void Invoke(T value) => listeners?.Invoke(value);
    }

    public class UnityEvent<T, U>
    {
        Action<T, U> listeners;
        public void AddListener(Action<T, U> listener) => listeners += listener;
        public void Invoke(T first, U second) => listeners?.Invoke(first, second);
    }
}
