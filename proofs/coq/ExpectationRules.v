(* One theorem for each row of expectation.table, stated as those of Rules.v are. *)

From Coq Require Import Reals Lra Lia Classical.
From Exact Require Import Finite Expectation Ranges Measurability Moments Vocabulary Sorts.
Local Open Scope R_scope.

(** * Expectation *)

Section Expectation.
Variable Omega : Space.
Implicit Types X Y Z : Omega -> R.

Theorem integrable_abs X : integrable X -> random_variable X /\ integrable (fun w => Rabs (X w)).
Proof. intros HX. split; [apply HX | now apply integrable_parts]. Qed.

Theorem integrable_of_abs_le X Y :
  random_variable X -> integrable Y -> (forall w, Rabs (X w) <= Y w) -> integrable X.
Proof. intros HX HY below. apply (integrable_le X Y HX HY). eauto using Rle_trans, Rle_abs. Qed.

Theorem expectation_const (c : R) : expects (fun _ : Omega => c) c.
Proof. apply expects_const. Qed.

Theorem expectation_indicator (A : Omega -> Prop) :
  event A -> expects (fun w => indicator (A w)) (P A).
Proof. apply expects_indicator. Qed.

Theorem expectation_add_mul Z X (c : R) Y :
  integrable X -> integrable Y -> (forall w, Z w = X w + c * Y w) -> expects Z (E X + c * E Y).
Proof. intros HX HY. now apply expects_add_mul. Qed.

Theorem expectation_le X Y : integrable X -> integrable Y -> (forall w, X w <= Y w) -> E X <= E Y.
Proof. apply E_le. Qed.

Theorem expectation_null X : random_variable X -> P (fun w => X w <> 0) = 0 -> expects X 0.
Proof. apply expects_null. Qed.

End Expectation.

Section Families.
Variables (T : CountableSort) (Omega : Space).
Implicit Types (G H K : T -> Prop) (X Y : T -> Omega -> R).

Theorem expectation_sum G X :
  all T (fun k => ~ G k \/ integrable (X k)) -> (forall w, summable (among T G) (fun k => X k w)) ->
  summable (among T G) (fun k => E (fun w => Rabs (X k w))) ->
  integrable (fun w => sum (among T G) (fun k => X k w)) /\
  summable (among T G) (fun k => E (X k)) /\
  E (fun w => sum (among T G) (fun k => X k w)) = sum (among T G) (fun k => E (X k)).
Proof.
  intros each pointwise means.
  now destruct (expects_sum _ (countable_among T G) X (guarded each) pointwise means)
    as (? & ? & ?).
Qed.

(** * Independence *)

Theorem independent_map G X H Y (f : T -> R -> R) :
  independent (among T G) X -> all T (fun k => ~ H k \/ G k) ->
  all T (fun k => ~ H k \/ random_variable (Y k)) ->
  (forall w, all T (fun k => ~ H k \/ Y k w = f k (X k w))) ->
  independent (among T H) Y.
Proof.
  intros HX subset each values. apply (independent_functions _ _ X Y HX). intros k Hk.
  split; [exact (guarded_subset subset k Hk) | split; [exact (guarded each k Hk) |]].
  intros v w same. now rewrite (guarded (values v) k Hk), (guarded (values w) k Hk), same.
Qed.

Theorem expectation_prod G X :
  independent (among T G) X -> summable (among T G) (fun _ => 1) ->
  all T (fun k => ~ G k \/ integrable (X k)) ->
  expects (fun w => prod (among T G) (fun k => X k w)) (prod (among T G) (fun k => E (X k))).
Proof.
  intros HX [distinct listed]%finite_members each.
  apply (expects_product _ X _ HX); [| exact (guarded each)].
  split; [easy | apply listed].
Qed.

Theorem independent_members G X (s t : T) : given T (valid s) (given T (valid t) (
  independent (among T G) X -> G s -> G t -> code s <> code t -> independent_pair (X s) (X t))).
Proof.
  apply given_valid; intros Hs. apply given_valid. intros Ht HX Gs Gt different.
  assert (among T G s /\ among T G t) as [] by now rewrite !among_iff.
  apply (independent_groups _ (eq s) (eq t) X _ _ HX); eauto using function_of_member; intros k <-;
    [easy |].
  split; [easy | congruence].
Qed.

Theorem independent_sums G X H K :
  independent (among T G) X -> all T (fun k => ~ H k \/ G k /\ ~ K k) ->
  all T (fun k => ~ K k \/ G k) ->
  independent_pair (fun w => sum (among T H) (fun k => X k w)) (fun w =>
    sum (among T K) (fun k => X k w)).
Proof.
  intros HX first second. pose proof (guarded_subset second).
  assert (forall k, among T H k -> among T G k /\ ~ among T K k).
  { intros k Hk. destruct (guarded first k Hk). rewrite !among_iff in *. tauto. }
  apply (independent_groups _ (among T H) (among T K) X _ _ HX); [firstorder | firstorder | |].
  all: apply (function_of_sum _ _ X (countable_among T _) HX); firstorder.
Qed.

End Families.

Theorem expectation_mul (Omega : Space) (X Y : Omega -> R) (f g : R -> R) :
  independent_pair X Y -> integrable (fun w => f (X w)) -> integrable (fun w => g (Y w)) ->
  expects (fun w => f (X w) * g (Y w)) (E (fun w => f (X w)) * E (fun w => g (Y w))).
Proof. apply expects_mul. Qed.

Theorem maximal_inequality (Omega : Space) (n : R) (X : R -> Omega -> R) (t : R) :
  whole n -> independent (range 1 n) X ->
  (forall i, whole i -> ~ (1 <= i <= n) \/ integrable (X i) /\ E (X i) >= 0) ->
  E (fun w => (walk X n w - t) * indicator (exists m, whole m /\ 1 <= m <= n /\
  walk X m w >= t)) >= 0.
Proof.
  intros Hn HX each. apply Rle_ge. eapply Rle_trans; [apply (doob X t n Hn HX) |].
  - intros i []%(guarded (T := integers) each). split; [easy | lra].
  - apply Req_le, f_equal, FunctionalExtensionality.functional_extensionality. intros w. f_equal.
    apply f_equal, PropExtensionality.propositional_extensionality.
    unfold range. split; intros [m ?]; exists m; tauto.
Qed.

(** * Samples *)

Theorem sample_of_independent (Omega : Space) (M : Omega -> R) (n a b m : R) (X : R -> Omega -> R) :
  whole n -> n >= 1 -> independent (range 1 n) X ->
  (forall w i, whole i -> ~ (1 <= i <= n) \/ a <= X i w <= b) ->
  (forall i, whole i -> ~ (1 <= i <= n) \/ E (X i) = m) ->
  (forall w, M w = sum (range 1 n) (fun i => X i w) / n) -> sample M n a b m.
Proof.
  intros Hn positive HX ranges means value. destruct (whole_nonneg n Hn) as [size ->]; [lra |].
  exists size. split; [easy |]. split; [apply INR_le; simpl; lra |].
  exists (fun i => X (INR (S i))). split; [now apply product_rule_of_independent |]. split.
  - intros i Hi%range_below. pose proof (proj1 HX _ Hi) as random.
    pose proof (fun w => guarded (T := integers) (ranges w) _ Hi) as range. split; trivial.
    rewrite <- (guarded (T := integers) means _ Hi). symmetry.
    now apply expects_bounded, (bounded_of_range _ a b).
  - intros w. now rewrite value, sum_range_below.
Qed.

Theorem sample_moments (Omega : Space) (X : Omega -> R) (n a b m : R) :
  whole n -> sample X n a b m -> E X = m /\ E (fun w => power (X w - m) 2) <= (m - a) * (b - m) / n.
Proof.
  intros _ (size & -> & [? variance]%sample_mean_variance). split; [easy |].
  eapply Rle_trans, variance.
  apply Req_le, f_equal, FunctionalExtensionality.functional_extensionality. intros w.
  apply power_two.
Qed.

Theorem sample_mgf (Omega : Space) (X : Omega -> R) (n a b m s : R) :
  whole n -> sample X n a b m -> a < b ->
  E (fun w => exp (s * X w))
    <= power (((b - m) * exp (s * a / n) + (m - a) * exp (s * b / n)) / (b - a)) n.
Proof. intros _ (size & -> & HX). rewrite power_INR. now apply sample_mgf_le. Qed.
