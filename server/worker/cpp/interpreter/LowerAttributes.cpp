// Reads attributes and metadata. Each kind is either modelled, or listed here
// as one that cannot make poison or undefined behavior, or unsupported. Kinds
// are told by their names in the IR, which outlast LLVM's enumerators.

#include "compat/Semantics.h"
#include "interpreter/Lower.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace passlens::interp {

static StringSet<> words(StringRef Text) {
  StringSet<> Set;
  for (StringRef Word : split(Text, ' '))
    Set.insert(Word);
  return Set;
}

static bool isHarmlessAttribute(StringRef Name) {
  static const StringSet<> Harmless = words(
      "alignstack allocalign allocptr alwaysinline builtin cold convergent "
      "disable_sanitizer_instrumentation elementtype flatten "
      "fn_ret_thunk_extern hot hybrid_patchable immarg inlinehint inreg "
      "jumptable minsize nest nobuiltin nocallback nocf_check "
      "nocreateundeforpoison nodivergencesource noduplicate noext "
      "noimplicitfloat noinline noipa nomerge nonlazybind nooutline noprofile "
      "noredzone nosync optdebug optforfuzzing optnone optsize safestack "
      "shadowcallstack signext skipprofile "
      "speculative_load_hardening ssp sspreq sspstrong swiftasync swiftself "
      "uwtable zeroext");
  return Harmless.contains(Name) || Name.starts_with("sanitize_") ||
         Name.starts_with("nosanitize_");
}

static bool isHarmlessMetadata(StringRef Name) {
  static const StringSet<> Harmless = words(
      "DIAssignID alloc_token annotation block.uniformity.profile call_target "
      "callee_type callsite dbg heapallocsite inline_history "
      "irr_loop llvm.loop make.implicit mem.cache_hint memprof mmra "
      "nontemporal "
      "loop_constrainer.loop.clone nosanitize pcsections prof sandboxvec "
      "srcloc unpredictable");
  return Harmless.contains(Name) || Name.starts_with("amdgpu.");
}

/// Reads the text of an attribute such as `captures(address, ret: provenance)`.
static void readCaptures(StringRef Text, ValueAttributes &Out) {
  auto IsFull = [](StringRef Parts) {
    return Parts.contains("address, provenance");
  };
  auto [Elsewhere, ByReturn] = Text.split("ret:");
  Out.MayStore = IsFull(Elsewhere);
  Out.MayReturn = IsFull(ByReturn.empty() ? Elsewhere : ByReturn);
  Out.MayReadAddress = Out.MayStore;
  Out.CapturesNothing = Text == "captures(none)" || Text == "nocapture";
}

const ValueAttributes *Lowering::attributes(AttributeSet Set,
                                            StringRef &Unsupported) {
  ValueAttributes Out;
  bool Matters = false;
  for (Attribute A : Set) {
    if (A.isStringAttribute())
      continue;
    StringRef Name = Attribute::getNameFromAttrKind(A.getKindAsEnum());
    if (isHarmlessAttribute(Name))
      continue;
    Matters = true;
    uint64_t TypeSize = 0;
    if (A.isTypeAttribute() && A.getValueAsType()->isSized())
      TypeSize = Layout.getTypeAllocSize(A.getValueAsType()).getKnownMinValue();
    if (Name == "noundef") {
      Out.NoUndef = true;
    } else if (Name == "nonnull") {
      Out.NonNull = true;
    } else if (Name == "align") {
      Out.Alignment = A.getAlignment()->value();
    } else if (Name == "dereferenceable") {
      Out.Dereferenceable =
          std::max(Out.Dereferenceable, A.getDereferenceableBytes());
    } else if (Name == "dereferenceable_or_null") {
      Out.DereferenceableOrNull = A.getDereferenceableOrNullBytes();
    } else if (Name == "range") {
      Out.Ranges.push_back(A.getRange());
    } else if (Name == "nofpclass") {
      Out.NoFPClass = A.getNoFPClass();
    } else if (Name == "noalias") {
      Out.NoAlias = true;
    } else if (Name == "returned") {
      Out.Returned = true;
    } else if (Name == "writable") {
      Out.Writable = true;
    } else if (Name == "dead_on_return") {
      Out.DeadOnReturn = true;
    } else if (Name == "dead_on_unwind") {
      Out.DeadOnUnwind = true;
    } else if (Name == "readnone") {
      Out.Access = ModRefInfo::NoModRef;
    } else if (Name == "readonly") {
      Out.Access &= ModRefInfo::Ref;
    } else if (Name == "writeonly") {
      Out.Access &= ModRefInfo::Mod;
    } else if (Name == "nofree") {
      Out.NoFree = true;
    } else if (Name == "nocapture" || Name == "captures") {
      readCaptures(A.getAsString(), Out);
    } else if (Name == "initializes") {
      for (const ConstantRange &Range : A.getValueAsConstantRangeList())
        Out.Initializes.emplace_back(Range.getLower().getSExtValue(),
                                     Range.getUpper().getSExtValue());
    } else if (Name == "byval") {
      Out.ByValSize = TypeSize;
    } else if (Name == "sret" || Name == "byref") {
      Out.PointeeSize = TypeSize;
      Out.Writable |= Name == "sret";
      if (Name == "sret" && TypeSize && !Set.getAlignment())
        Out.Alignment = Layout.getABITypeAlign(A.getValueAsType()).value();
    } else {
      Unsupported = Strings.save("the attribute `" + Name + "`");
    }
  }
  return Matters ? &ValueAttributeSets.emplace_back(std::move(Out)) : nullptr;
}

void Lowering::readFunctionAttribute(Attribute A, CallAttributes &Out) {
  if (A.isStringAttribute()) {
    StringRef Key = A.getKindAsString(), Value = A.getValueAsString();
    if (Key.starts_with("denormal-fp-math")) {
      if (Value != "ieee" && Value != "ieee,ieee")
        Out.MathFlags |= FlushesDenormals;
    } else if (Key.ends_with("-fp-math") && Value == "true") {
      Out.MathFlags |= UnsafeMath;
    } else if (Key == "vector-function-abi-variant" ||
               Key == "modular-format" || Key == "alloc-variant-zeroed") {
      Out.Flags |= HasVariants;
    }
    return;
  }
  StringRef Name = Attribute::getNameFromAttrKind(A.getKindAsEnum());
  unsigned Flag = StringSwitch<unsigned>(Name)
                      .Case("nounwind", NoUnwind)
                      .Case("noreturn", NoReturn)
                      .Case("willreturn", WillReturn)
                      .Case("mustprogress", MustProgress)
                      .Case("speculatable", Speculatable)
                      .Case("nofree", NoFree)
                      .Case("norecurse", NoRecurse)
                      .Case("null_pointer_is_valid", NullIsValid)
                      .Case("allockind", FunctionFlag::Allocator)
                      .Case("allocsize", FunctionFlag::Allocator)
                      .Default(0);
  if (Flag) {
    Out.Flags |= Flag;
  } else if (Name == "memory") {
    MemoryEffects Memory = A.getMemoryEffects();
    Out.Memory = {Memory.getModRef(IRMemLocation::ArgMem),
                  Memory.getModRef(IRMemLocation::InaccessibleMem),
                  Memory.getModRef(IRMemLocation::Other)};
  } else if (Name == "vscale_range") {
    Out.MinVScale = A.getVScaleRangeMin();
    Out.MaxVScale = A.getVScaleRangeMax().value_or(Out.MaxVScale);
  } else if (Name == "denormal_fpenv") {
    Out.MathFlags |= FlushesDenormals;
  } else if (!isHarmlessAttribute(Name)) {
    Out.Unsupported = Strings.save("the attribute `" + Name + "`");
  }
}

const CallAttributes *Lowering::attributes(AttributeList List,
                                           unsigned NumArguments) {
  std::unique_ptr<CallAttributes> &Known = AttributeLists[{List, NumArguments}];
  if (!Known) {
    Known = std::make_unique<CallAttributes>();
    for (Attribute A : List.getFnAttrs())
      readFunctionAttribute(A, *Known);
    if (List.hasAttrSomewhere(Attribute::AllocAlign))
      Known->Flags |= FunctionFlag::Allocator;
    Known->Result = attributes(List.getRetAttrs(), Known->Unsupported);
    for (unsigned I = 0; I < NumArguments; ++I)
      Known->Parameters.push_back(
          attributes(List.getParamAttrs(I), Known->Unsupported));
  }
  return Known.get();
}

AliasClass Lowering::aliasClass(const AAMDNodes &Nodes) {
  if (!Nodes)
    return 0;
  auto [Found, IsNew] =
      AliasClasses.try_emplace(Nodes, Facts.AliasClasses.size());
  if (IsNew)
    Facts.AliasClasses.push_back(Nodes);
  return Found->second;
}

void Lowering::readMetadata(const Instruction &I, Op &Out) {
  if (!I.hasMetadataOtherThanDebugLoc())
    return;
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  I.getAllMetadataOtherThanDebugLoc(Attached);
  ValueAttributes Promised;
  AAMDNodes Aliasing;
  uint64_t Key = 0;
  for (auto [Kind, Node] : Attached) {
    if (Kind >= MetadataNames.size())
      M.getMDKindNames(MetadataNames);
    StringRef Name = MetadataNames[Kind];
    auto Number = [Node = Node](unsigned Index) -> const APInt & {
      return mdconst::extract<ConstantInt>(Node->getOperand(Index))->getValue();
    };
    uint64_t EarlierKey =
        std::exchange(Key, hash_combine(Key, Kind, Node) >> 1);
    if (Name == "range") {
      for (unsigned At = 0; At + 1 < Node->getNumOperands(); At += 2)
        Promised.Ranges.push_back(
            ConstantRange::getNonEmpty(Number(At), Number(At + 1)));
    } else if (Name == "nonnull") {
      Promised.NonNull = true;
    } else if (Name == "noundef") {
      Promised.NoUndef = true;
    } else if (Name == "align") {
      Promised.Alignment = Number(0).getZExtValue();
    } else if (Name == "dereferenceable") {
      Promised.Dereferenceable = Number(0).getZExtValue();
    } else if (Name == "dereferenceable_or_null") {
      Promised.DereferenceableOrNull = Number(0).getZExtValue();
    } else if (Name == "nofpclass") {
      Promised.NoFPClass = FPClassTest(Number(0).getZExtValue());
    } else {
      // The remaining kinds say nothing about the value.
      Key = EarlierKey;
      if (Name == "tbaa") {
        Aliasing.TBAA = Node;
      } else if (Name == "alias.scope") {
        Aliasing.Scope = Node;
      } else if (Name == "noalias") {
        Aliasing.NoAlias = Node;
      } else if (Name == "invariant.load") {
        Out.Flags |= InvariantLoad;
      } else if (Name == "fpmath") {
        Out.Flags |= Approximate;
      } else if (Name == "tbaa.struct") {
        // FunctionLowering::lowerCall reads the fields.
      } else if (!isHarmlessMetadata(Name)) {
        Out.Code = Operation::Unsupported;
        Out.Text = Strings.save("the metadata `!" + Name + "`");
      }
    }
  }
  if (Key) {
    const ValueAttributes *&Known = MetadataSets[Key];
    if (!Known)
      Known = &ValueAttributeSets.emplace_back(std::move(Promised));
    Out.Metadata = Known;
  }
  Out.Class = aliasClass(Aliasing);
  if (Aliasing.TBAA && compat::isImmutableByTBAA(Aliasing))
    Out.Flags |= InvariantLoad;
}

} // namespace passlens::interp
