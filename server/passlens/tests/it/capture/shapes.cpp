// This has templates, virtual calls and exceptions.

template <typename T> struct Buffer {
  explicit Buffer(unsigned Size) : Data(new T[Size]()), Size(Size) {}
  ~Buffer() { delete[] Data; }
  T &operator[](unsigned I) {
    if (I >= Size)
      throw I;
    return Data[I];
  }
  T *Data;
  unsigned Size;
};

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

struct Square final : Shape {
  int area() const override { return Side * Side; }
  int Side = 3;
};

namespace geometry {
int total(const Shape &Other, unsigned Count) {
  Buffer<int> Areas(Count);
  for (unsigned I = 0; I < Count; ++I)
    Areas[I] = I % 2 ? Square().area() : Other.area();
  int Sum = 0;
  for (unsigned I = 0; I < Count; ++I)
    Sum += Areas[I];
  return Sum;
}
} // namespace geometry
