(* The space of [n] independent coins with bias [p]. It meets Kolmogorov's axioms, a coin's
   expectation is its bias, and the mean of the coins is a [sample], so the definitions can be
   met. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Exact Require Import Arithmetic Measure Random Finite Expectation Sample.
From Exact Require Independence.
Open Scope R_scope.

Lemma indicator_additive (A : nat -> Prop) : (forall i j, A i -> A j -> i = j) ->
  infinite_sum (fun k => indicator (A k)) (indicator (exists k, A k)).
Proof.
  intros disjoint. destruct (classic (exists k, A k)) as [[k Ak] | none].
  - assert (others : forall i, i <> k -> indicator (A i) = 0) by auto using indicator_false.
    replace (indicator (ex _)) with (sum_f_R0 (fun i => indicator (A i)) k).
    { apply infinite_sum_finite. intros i later. apply others. lia. }
    rewrite (indicator_true (ex _)) by eauto. destruct k; simpl; rewrite indicator_true; auto.
    rewrite sum_eq_R0; [lra |]. intros i earlier. apply others. lia.
  - rewrite (indicator_false _ none), <- (indicator_false (A 0%nat)) by eauto.
    apply (infinite_sum_finite (fun k => indicator (A k)) 0). eauto using indicator_false.
Qed.

(* An outcome says which tosses come up heads. *)
Definition tosses := nat -> bool.

Definition set_toss (k : nat) (b : bool) (w : tosses) : tosses :=
  fun i => if Nat.eq_dec i k then b else w i.

Lemma set_toss_same k b w : set_toss k b w k = b.
Proof. unfold set_toss. now destruct Nat.eq_dec. Qed.

Lemma set_toss_earlier k b w i : (i < k)%nat -> set_toss k b w i = w i.
Proof. unfold set_toss. destruct Nat.eq_dec; [lia | reflexivity]. Qed.

Definition heads (b : bool) : R := if b then 1 else 0.

Section Coins.
Variable p : R.
Hypothesis bias : 0 <= p <= 1.

(** * The measure *)

Definition coin_mean (f : bool -> R) : R := p * f true + (1 - p) * f false.

(* The first [n] tosses are random, and the rest are tails. *)
Fixpoint mass (n : nat) (E : tosses -> Prop) : R :=
  match n with
  | O => indicator (E (fun _ => false))
  | S k => coin_mean (fun b => mass k (fun w => E (set_toss k b w)))
  end.

Lemma mass_ext n E F : (forall w, E w <-> F w) -> mass n E = mass n F.
Proof. intros same. now rewrite (set_ext E F same). Qed.

Lemma mass_const n A : mass n (fun _ => A) = indicator A.
Proof. induction n as [| n IH]; simpl; [| unfold coin_mean; rewrite IH]; ring. Qed.

Lemma mass_nonneg n E : 0 <= mass n E.
Proof.
  revert E. induction n as [| n IH]; intros E; simpl.
  - unfold indicator. destruct excluded_middle_informative; lra.
  - apply Rplus_le_le_0_compat; apply Rmult_le_pos; auto; lra.
Qed.

Lemma coin_mean_series (f : bool -> nat -> R) (l : bool -> R) :
  (forall b, infinite_sum (f b) (l b)) ->
  infinite_sum (fun k => coin_mean (fun b => f b k)) (coin_mean l).
Proof.
  intros converges eps positive.
  destruct (converges true eps positive) as [i near_i].
  destruct (converges false eps positive) as [j near_j].
  exists (i + j)%nat. intros m later.
  replace (sum_f_R0 _ m) with (coin_mean (fun b => sum_f_R0 (f b) m))
    by (clear; unfold coin_mean; induction m; simpl; lra).
  destruct (Rabs_def2 _ _ (near_i m ltac:(lia))), (Rabs_def2 _ _ (near_j m ltac:(lia))).
  unfold coin_mean. apply Rabs_def1; destruct (Rle_dec p (1 / 2)); nra.
Qed.

Lemma mass_additive n (E : nat -> tosses -> Prop) : (forall i j w, E i w -> E j w -> i = j) ->
  infinite_sum (fun k => mass n (E k)) (mass n (fun w => exists k, E k w)).
Proof.
  revert E. induction n as [| n IH]; intros E disjoint; simpl.
  - apply indicator_additive. eauto.
  - apply (coin_mean_series (fun b k => mass n (fun w => E k (set_toss n b w)))).
    intros b. apply IH. eauto.
Qed.

Definition coins (n : nat) : Space := {|
  outcome := tosses;
  event _ := True;
  measure := mass n;
  event_true := I;
  event_not _ _ := I;
  event_exists _ _ := I;
  measure_nonneg E _ := mass_nonneg n E;
  measure_true := eq_trans (mass_const n True) (indicator_true True I);
  measure_additive E _ := mass_additive n E
|}.

Lemma P_coins n (E : coins n -> Prop) : P E = mass n E.
Proof. now apply (P_event E). Qed.

(** * The tosses are independent *)

Lemma mass_toss n i (A : bool -> Prop) :
  (i < n)%nat -> mass n (fun w => A (w i)) = coin_mean (fun b => indicator (A b)).
Proof.
  induction 1 as [| n below IH]; simpl; unfold coin_mean at 1.
  - unfold coin_mean. rewrite <- !(mass_const i).
    do 2 f_equal; apply mass_ext; intros w; now rewrite set_toss_same.
  - rewrite !(mass_ext n (fun w => A (set_toss n _ w i)) (fun w => A (w i))), IH; [ring | |].
    all: intros w; now rewrite set_toss_earlier.
Qed.

Lemma mass_product n (A : nat -> bool -> Prop) :
  mass n (fun w => forall i, (i < n)%nat -> A i (w i))
  = prod_below n (fun i => coin_mean (fun b => indicator (A i b))).
Proof.
  induction n as [| n IH]; simpl; [now apply indicator_true |].
  assert (last : forall b,
    mass n (fun w => forall i, (i < S n)%nat -> A i (set_toss n b w i))
    = indicator (A n b) * mass n (fun w => forall i, (i < n)%nat -> A i (w i))).
  { intros b. destruct (classic (A n b)) as [yes | no].
    - rewrite (indicator_true _ yes), Rmult_1_l. apply mass_ext. intros w.
      rewrite forall_below_succ, set_toss_same.
      split; [intros [all _] | intros all; split; [| exact yes]]; intros i below.
      all: specialize (all i below); now rewrite set_toss_earlier in *.
    - rewrite (indicator_false _ no), Rmult_0_l, <- (indicator_false _ no), <- (mass_const n).
      apply mass_ext. intros w. rewrite forall_below_succ, set_toss_same. tauto. }
  rewrite <- IH. unfold coin_mean. rewrite !last. ring.
Qed.

(* The last toss matters to one of the two events at most. *)
Lemma mass_and n (H : nat -> Prop) (A B : tosses -> Prop) :
  (forall v w, (forall i, H i -> v i = w i) -> A v -> A w) ->
  (forall v w, (forall i, ~ H i -> v i = w i) -> B v -> B w) ->
  mass n (fun w => A w /\ B w) = mass n A * mass n B.
Proof.
  revert A B. induction n as [| n IH]; intros A B HA HB; simpl; [split_indicators; tauto || lra |].
  unfold coin_mean. rewrite !IH.
  2-5: intros v w same; first [apply HA | apply HB]; intros i Hi; unfold set_toss;
    destruct Nat.eq_dec; auto.
  destruct (classic (H n)).
  - rewrite (mass_ext n (fun w => B (set_toss n true w)) (fun w => B (set_toss n false w)));
      [ring |].
    split; apply HB; intros i Hi; unfold set_toss; destruct Nat.eq_dec; congruence.
  - rewrite (mass_ext n (fun w => A (set_toss n true w)) (fun w => A (set_toss n false w)));
      [ring |].
    split; apply HA; intros i Hi; unfold set_toss; destruct Nat.eq_dec; congruence.
Qed.

Variable n : nat.

Theorem coins_mutually_independent (f : bool -> R) :
  Independence.independent (fun _ => True) (fun i (w : coins n) => f (w i)).
Proof.
  split; [easy |]. intros H A B _ _ HA HB. rewrite !P_coins.
  apply (mass_and n H); intros v w same; [apply HA | apply HB]; intros i [_ Hi]; now rewrite same.
Qed.

Theorem coins_independent (f : bool -> R) : product_rule n (fun i (w : coins n) => f (w i)).
Proof.
  intros low high. rewrite P_coins.
  etransitivity; [exact (mass_product n (fun i b => low i <= f b < high i)) |].
  apply prod_below_ext. intros i below.
  rewrite P_coins. symmetry. exact (mass_toss n i (fun b => low i <= f b < high i) below).
Qed.

(** * Expectations and samples *)

Theorem coins_expectation (f : bool -> R) i :
  (i < n)%nat -> expectation (fun w : coins n => f (w i)) = coin_mean f.
Proof.
  intros below. set (side k b := k = Nat.b2n b).
  rewrite (expectation_step _ 2 (fun k (w : coins n) => side k (w i)) (fun k => f (k =? 1)%nat)).
  - unfold step_mean. cbn [sum_below]. rewrite !P_coins, !mass_toss by exact below.
    unfold coin_mean, side. simpl.
    rewrite !(indicator_true (_ = _) eq_refl), !indicator_false by easy. ring.
  - split; [easy |]. exists (Rmax (Rabs (f true)) (Rabs (f false))).
    intros w. destruct (w i); [apply Rmax_l | apply Rmax_r].
  - split; [easy | congruence |]. intros w. exists (Nat.b2n (w i)). destruct (w i); split; now auto.
  - intros k w ->. now destruct (w i).
Qed.

Definition average (f : bool -> R) (w : coins n) : R := sum_below n (fun i => f (w i)) / INR n.

Theorem coins_sample f a b :
  (1 <= n)%nat -> (forall side, a <= f side <= b) -> sample (average f) n a b (coin_mean f).
Proof.
  intros size range. split; [exact size |]. exists (fun i (w : coins n) => f (w i)).
  split; [apply coins_independent |]. split; [| reflexivity].
  intros i below. split; [easy | intros w; apply range | now apply coins_expectation].
Qed.

Lemma coin_mean_heads : coin_mean heads = p.
Proof. unfold coin_mean, heads. ring. Qed.

Corollary expectation_heads i : (i < n)%nat -> expectation (fun w : coins n => heads (w i)) = p.
Proof. intros below. now rewrite coins_expectation, coin_mean_heads. Qed.

Corollary sample_heads : (1 <= n)%nat -> sample (average heads) n 0 1 p.
Proof.
  intros size. pose proof (coins_sample heads 0 1 size) as HX. rewrite coin_mean_heads in HX.
  apply HX. intros []; simpl; lra.
Qed.

End Coins.
