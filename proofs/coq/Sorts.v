(* The types over which a variable is bound. A row that says [any] or [each] is proved once, for
   every [Sort]. At [indices I], [integers] or [reals] its theorem computes to the very statement
   that Vocabulary.v gives the row. *)

From Coq Require Import Reals.
From Exact Require Import Vocabulary.
Local Open Scope R_scope.

Record Sort := {
  carrier :> Type;
  valid : carrier -> Prop;

  (* How the language's binders and its equality are written at this sort. *)
  all : (carrier -> Prop) -> Prop;
  some : (carrier -> Prop) -> Prop;
  among : (carrier -> Prop) -> carrier -> Prop;
  code : carrier -> R;
  (* [given A B] is [A -> B], where a parameter needs a hypothesis [A] to be valid, and else [B]. *)
  given : Prop -> Prop -> Prop;

  all_iff : forall A, all A <-> forall k, valid k -> A k;
  some_iff : forall A, some A <-> exists k, valid k /\ A k;
  among_iff : forall G k, among G k <-> valid k /\ G k;
  code_injective : forall s t, code s = code t -> s = t;
  given_intro : forall A B : Prop, ((forall k, valid k) \/ A -> B) -> given A B
}.
Arguments valid {_}.
Arguments code {_}.

Definition plain (T : Type) (name : T -> R) : (forall s t, name s = name t -> s = t) -> Sort.
Proof.
  intros injective.
  refine {| carrier := T; valid _ := True; all A := forall k, A k; some A := exists k, A k;
            among G := G; code := name; given _ B := B |}; firstorder.
Defined.

Definition reals : Sort := plain R (fun x => x) (fun _ _ same => same).

Definition integers : Sort.
Proof.
  refine {| carrier := R; valid := whole; all A := forall k, whole k -> A k;
            some A := exists k, whole k /\ A k; among := among_whole; code x := x;
            given A B := A -> B |}; firstorder.
Defined.

Record CountableSort := {
  sort :> Sort;
  countable_sort : countable (@valid sort);
  chosen : forall {Omega : Space}, (Omega -> sort) -> Prop;
  chosen_event : forall (Omega : Space) (J : Omega -> sort), chosen J ->
  forall k, event (fun w => J w = k)
}.

Definition indices (I : Indices) : CountableSort := {|
  sort := plain I rank (rank_injective I);
  countable_sort := countable_indices _;
  chosen := @random_index I;
  chosen_event _ _ events := events
|}.

Definition wholes : CountableSort := {|
  sort := integers;
  countable_sort := countable_whole whole (fun _ H => H);
  chosen := @random_variable;
  chosen_event _ J HJ k := event_eq J _ HJ (random_const k)
|}.

(* The table writes a guarded statement as a disjunction, and the lemmas as an implication. *)
Lemma guarded {T : Sort} {G A : T -> Prop} :
  all T (fun k => ~ G k \/ A k) -> forall k, among T G k -> A k.
Proof. rewrite all_iff. intros each k [Hk Gk]%among_iff. now destruct (each k Hk). Qed.

Lemma guard {T : Sort} {G A : T -> Prop} :
  (forall k, among T G k -> A k) -> all T (fun k => ~ G k \/ A k).
Proof.
  intros each. apply all_iff. intros k Hk. apply Classical_Prop.imply_to_or. intros Gk.
  now apply each, among_iff.
Qed.

Lemma guarded_subset {T : Sort} {G H : T -> Prop} :
  all T (fun k => ~ G k \/ H k) -> forall k, among T G k -> among T H k.
Proof.
  intros each k Gk. apply among_iff. split; [now apply among_iff in Gk | now apply (guarded each)].
Qed.

Lemma some_among {T : Sort} (G : T -> Prop) : some T G <-> exists k, among T G k.
Proof. rewrite some_iff. now setoid_rewrite among_iff. Qed.

Lemma given_valid {T : Sort} (t : T) (B : Prop) : (valid t -> B) -> given T (valid t) B.
Proof. intros follows. apply given_intro. intros []; auto. Qed.

Lemma given_values {T : Sort} {U} (J : U -> T) (B : Prop) :
  ((forall w, valid (J w)) -> B) -> given T (forall w, valid (J w)) B.
Proof. intros follows. apply given_intro. intros []; auto. Qed.

Lemma countable_among (T : CountableSort) (G : T -> Prop) : countable (among T G).
Proof.
  destruct (countable_sort T) as [number injective]. exists number.
  intros i k []%among_iff []%among_iff. auto.
Qed.
