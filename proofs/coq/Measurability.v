(* Every operation of the language takes random variables to a random variable. *)

From Coq Require Import Reals Lra Lia List ClassicalEpsilon.
From Exact Require Import Arithmetic Measure Random Sums Rearrangement Products Infima Countable.
Import ListNotations.
Local Open Scope R_scope.

(** * A countable set is the union of a rising sequence of finite sets *)

Record exhausts {T} (G : T -> Prop) (l : nat -> list T) : Prop := {
  exhausts_within : forall n, within G (l n);
  exhausts_rising : forall m n, (m <= n)%nat -> incl (l m) (l n);
  exhausts_covers : forall core, (forall k, In k core -> G k) -> exists n, incl core (l n)
}.

Lemma exists_exhaustion {T} (G : T -> Prop) : countable G -> exists l, exhausts G l.
Proof.
  intros [code injective].
  destruct (choice (fun n => lists (fun k => G k /\ (code k < n)%nat))) as [l listed].
  { induction x as [| n [l [distinct same]]]; [exists []; split; [constructor | now split] |].
    destruct (classic (exists t, G t /\ code t = n)) as [(t & Gt & <-) | none].
    - exists (t :: l). split; [constructor; [rewrite same; lia | easy] |].
      intros k. simpl. rewrite same. split; [intros [<- | []]; auto |]. intros [Gk ?].
      destruct (Nat.eq_dec (code t) (code k)); [auto | right; split; [easy | lia]].
    - exists l. split; [easy |]. intros k. rewrite same.
      split; intros [Gk ?]; (split; [easy |]); [lia |].
      assert (code k <> n) by eauto. lia. }
  exists l. assert (rising : forall m n, (m <= n)%nat -> incl (l m) (l n)).
  { intros m n later k [Gk ?]%listed. apply listed. split; [easy | lia]. }
  split; [intros n; split; [apply listed | now intros k ?%listed] | exact rising |].
  induction core as [| k core IH]; intros guarded; [now exists O |].
  destruct IH as [n covered]; [auto with datatypes |]. exists (S (code k) + n)%nat.
  apply incl_cons; [apply listed; split; [auto with datatypes | lia] |].
  apply (incl_tran covered), rising. lia.
Qed.

Lemma exhaustion_converges {T} (G : T -> Prop) l f :
  exhausts G l -> summable G f -> Un_cv (fun n => total f (l n)) (sum G f).
Proof.
  intros [finite rising covers] Hf eps positive.
  destruct (summable_has_sum G f Hf eps positive) as (core & [m covered]%covers & close).
  exists m. intros n later. apply close; [easy |]. now apply (incl_tran covered), rising.
Qed.

Section Measurability.
Context {Omega : Space}.
Implicit Types (X Y : Omega -> R) (A : Omega -> Prop).

(** * Cases and limits *)

Lemma random_if A X Y Z : event A -> random_variable Y -> random_variable Z ->
  (forall w, A w -> X w = Y w) -> (forall w, ~ A w -> X w = Z w) -> random_variable X.
Proof.
  intros HA HY HZ yes no c.
  apply (event_ext (fun w => A w /\ Y w <= c \/ ~ A w /\ Z w <= c)).
  - auto using event_or, event_and, event_not.
  - intros w. destruct (classic (A w)); [rewrite yes | rewrite no]; tauto.
Qed.

Lemma random_indicator A : event A -> random_variable (fun w => indicator (A w)).
Proof.
  intros HA. apply (random_if A _ _ _ HA (random_const 1) (random_const 0)).
  all: auto using indicator_true, indicator_false.
Qed.

Lemma random_limit (S : nat -> Omega -> R) X :
  (forall n, random_variable (S n)) -> (forall w, Un_cv (fun n => S n w) (X w)) ->
  random_variable X.
Proof.
  intros each limit c.
  apply (event_ext (fun w => forall j, exists m, forall n,
    S (m + n)%nat w <= c + / INR (Datatypes.S j))).
  { apply event_forall. intros j. apply event_exists. intros m. apply event_forall. intros n.
    apply each. }
  intros w. split.
  - intros small. apply le_epsilon. intros eps positive.
    destruct (exists_inv_lt (eps / 2)) as [j fine]; [lra |].
    destruct (small j) as [m late], (limit w (eps / 2)) as [n near]; [lra |].
    specialize (late n). specialize (near (m + n)%nat ltac:(lia)). apply Rabs_def2 in near. lra.
  - intros small j. destruct (limit w _ (inv_succ_pos j)) as [m near]. exists m. intros n.
    specialize (near (m + n)%nat ltac:(lia)). apply Rabs_def2 in near. lra.
Qed.

(** * Functions *)

Lemma random_parts X : random_variable X ->
  random_variable (fun w => pos_part (X w)) /\ random_variable (fun w => neg_part (X w)).
Proof. split; apply random_max; auto using random_opp, random_const. Qed.

Lemma random_ln X : random_variable X -> random_variable (fun w => ln (X w)).
Proof.
  intros HX c. apply (event_ext (fun w => ~ X w <= 0 /\ X w <= exp c \/ X w <= 0 /\ 0 <= c)).
  - auto using event_or, event_and, event_not, event_const.
  - intros w. destruct (Rlt_dec 0 (X w)) as [positive | other].
    + pose proof (exp_increasing c (ln (X w))) as up. pose proof (exp_lt_inv c (ln (X w))) as down.
      rewrite (exp_ln _ positive) in up, down. lra.
    + unfold ln. destruct Rlt_dec; [easy | lra].
Qed.

Lemma random_sqrt X : random_variable X -> random_variable (fun w => sqrt (X w)).
Proof.
  intros HX c. apply (event_ext (fun w => 0 <= c /\ X w <= c * c));
    [auto using event_and, event_const |].
  intros w. pose proof (sqrt_pos (X w)). destruct (Rle_dec 0 (X w)) as [nonneg | negative].
  - pose proof (sqrt_sqrt _ nonneg). split; [intros [] | split]; nra.
  - rewrite sqrt_neg_0 by lra. split; [tauto | split; nra].
Qed.

Lemma random_floor X : random_variable X -> random_variable (fun w => floor (X w)).
Proof.
  intros HX c. apply (event_ext (fun w => exists z, IZR z <= c /\ X w < IZR z + 1)).
  - apply event_exists_Z. auto using event_and, event_const, event_lt, random_const.
  - intros w. pose proof (floor_bounds (X w)). unfold floor in *.
    split; [intros (z & ? & ?) | intros ?; exists (Int_part (X w)); lra].
    assert (Int_part (X w) < z + 1)%Z by (apply lt_IZR; rewrite plus_IZR; lra).
    assert (IZR (Int_part (X w)) <= IZR z) by (apply IZR_le; lia). lra.
Qed.

Lemma random_inv X : random_variable X -> random_variable (fun w => / X w).
Proof.
  intros HX. apply (random_ext (fun w => X w * exp (- ln (X w * X w)))).
  - now apply random_mul, random_exp, random_opp, random_ln, random_mul.
  - intros w. destruct (Req_dec (X w) 0) as [-> | nonzero]; [rewrite Rinv_0; ring |].
    rewrite exp_Ropp, exp_ln by nra. now field.
Qed.

Lemma random_member (J : Omega -> R) (X : R -> Omega -> R) :
  (forall w, whole (J w)) -> random_variable J -> (forall k, whole k -> random_variable (X k)) ->
  random_variable (fun w => X (J w) w).
Proof.
  intros values HJ each c. apply (event_choice_countable whole (fun k w => X k w <= c)).
  all: auto using countable_whole, event_eq, random_const. intros k Hk. now apply each.
Qed.

Lemma random_power X Y :
  random_variable X -> random_variable Y -> random_variable (fun w => power (X w) (Y w)).
Proof.
  intros HX HY. assert (powers : forall n, random_variable (fun w => X w ^ n)).
  { induction n; simpl; auto using random_mul, random_const. }
  apply (random_if (fun w => Y w = floor (Y w)) _ (fun w => power (X w) (floor (Y w)))
           (fun w => indicator (0 < X w) * exp (Y w * ln (X w)))).
  - auto using event_eq, random_floor.
  - apply (random_member _ (fun k w => power (X w) k)); auto using whole_floor, random_floor.
    intros k [z ->].
    apply (random_ext (fun w => powerRZ (X w) z)); [| intros; now rewrite power_IZR].
    destruct z; simpl; auto using random_const, random_inv.
  - apply random_mul;
      auto using random_mul, random_indicator, event_lt, random_const, random_exp, random_ln.
  - now intros w <-.
  - intros w other. unfold power, Rpower. destruct Req_EM_T; [easy |].
    destruct Rlt_dec; split_indicators; lra.
Qed.

(** * Sums, products and infima of countably many *)

Section Binders.
Context {T : Type}.

Lemma random_total (X : T -> Omega -> R) l : (forall k, In k l -> random_variable (X k)) ->
  random_variable (fun w => total (fun k => X k w) l).
Proof. induction l; simpl; intros each; [apply random_const | apply random_add; auto]. Qed.

Lemma random_product (X : T -> Omega -> R) l : (forall k, In k l -> random_variable (X k)) ->
  random_variable (fun w => product (fun k => X k w) l).
Proof. induction l; simpl; intros each; [apply random_const | apply random_mul; auto]. Qed.

Variable H : T -> Prop.
Hypothesis few : countable H.

Lemma random_sum (X : T -> Omega -> R) :
  (forall k, H k -> random_variable (X k)) -> random_variable (fun w => sum H (fun k => X k w)).
Proof.
  intros each. destruct (exists_exhaustion H few) as [l exhaustion].
  assert (listed : forall n k, In k (l n) -> H k) by (intros n; apply exhaustion).
  assert (converges : event (fun w => summable H (fun k => X k w))).
  { apply (event_ext (fun w => exists c, forall n, total (fun k => Rabs (X k w)) (l n) <= INR c)).
    - apply event_exists. intros c. apply event_forall. intros n.
      apply (random_total (fun k w => Rabs (X k w))). eauto using random_abs.
    - intros w. split; intros [c bounded].
      + exists (INR c). intros core [distinct [n covered]%(exhausts_covers _ _ exhaustion)].
        eapply Rle_trans, (bounded n). apply total_incl; auto using Rabs_pos.
      + destruct (exists_INR_gt c) as [m ?]. exists m. intros n.
        specialize (bounded _ (exhausts_within _ _ exhaustion n)). lra. }
  apply (random_limit (fun n w =>
    indicator (summable H (fun k => X k w)) * total (fun k => X k w) (l n))).
  - intros n. apply random_mul; [now apply random_indicator | apply random_total; eauto].
  - intros w eps positive. split_indicators.
    + destruct (exhaustion_converges H l _ exhaustion s eps positive) as [m near].
      exists m. intros n. rewrite Rmult_1_l. apply near.
    + exists O. intros m _. now rewrite sum_unsummable, Rmult_0_l, R_dist_eq.
Qed.

(* A guard may be random, within the fixed set [H]. *)
Variables (G : T -> Omega -> Prop) (X : T -> Omega -> R).
Hypotheses (events : forall k, H k -> event (G k)) (inside : forall k w, G k w -> H k).
Hypothesis each : forall k, H k -> random_variable (X k).

Theorem random_guarded_sum : random_variable (fun w => sum (fun k => G k w) (fun k => X k w)).
Proof.
  apply (random_ext (fun w => sum H (fun k => indicator (G k w) * X k w))).
  - apply random_sum. auto using random_mul, random_indicator.
  - intros w. apply sum_guard_eq. intros k. specialize (inside k w). split_indicators; tauto || lra.
Qed.

Let event_all (A : T -> Omega -> Prop) :
  (forall k, H k -> event (A k)) -> event (fun w => forall k, G k w -> A k w).
Proof.
  intros HA. apply (event_ext (fun w => forall k, H k -> G k w -> A k w)); [| firstorder].
  apply event_forall_countable; auto using event_implies.
Qed.

Theorem random_guarded_prod : random_variable (fun w => prod (fun k => G k w) (fun k => X k w)).
Proof.
  destruct (exists_exhaustion H few) as [l [finite rising covers]].
  set (fits n w := forall k, G k w -> In k (l n)).
  apply (random_limit (fun n w =>
    1 + indicator (fits n w) * (product (fun k => 1 + indicator (G k w) * (X k w - 1)) (l n) - 1))).
  - intros n. apply random_add, random_mul, random_sub; try apply random_const.
    + apply random_indicator, event_all. auto using event_const.
    + apply random_product. intros k Hk%finite.
      auto using random_add, random_mul, random_sub, random_indicator, random_const.
  - intros w eps positive.
    enough (exists m, forall n, (m <= n)%nat ->
    fits n w \/ prod (fun k => G k w) (fun k => X k w) = 1)
      as [m late].
    { exists m. intros n later%late. rewrite <- (product_select (fun k => G k w) (fun k => X k w)).
      unfold R_dist. split_indicators.
      - rewrite (prod_list _ _ _ (lists_select _ _ (proj1 (finite n)) f)). split_Rabs; lra.
      - destruct later as [| ->]; [easy | split_Rabs; lra]. }
    destruct (classic (exists core, lists (fun k => G k w) core)) as [(core & _ & same) | none].
    + destruct (covers core) as [m covered]; [intros k ?%same; eauto |].
      exists m. intros n later. left. intros k Gk. now apply (rising m n later), covered, same.
    + exists O. right. now apply prod_infinite.
Qed.

Theorem random_guarded_inf : random_variable (fun w => inf (fun k => G k w) (fun k => X k w)).
Proof.
  set (above b w := lower_bound (fun k => G k w) (fun k => X k w) b).
  assert (bounds : forall b, event (above b)).
  { intros b. apply event_all. auto using event_le, random_const. }
  set (A w := has_inf (fun k => G k w) (fun k => X k w)).
  assert (HA : event A).
  { apply event_and.
    - apply (event_ext _ _ (event_exists_countable H G few events)). firstorder.
    - apply (event_ext (fun w => exists z, above (IZR z) w)); [now apply event_exists_Z |].
      intros w. split; intros [b bound]; [eauto |]. exists (Int_part b).
      intros k Gk%bound. pose proof (floor_bounds b). unfold floor in *. lra. }
  eapply random_ext; [apply random_opp | intros w; apply Ropp_involutive]. intros c.
  apply (event_ext (fun w => A w /\ above (- c) w \/ ~ A w /\ 0 <= c)).
  - auto using event_or, event_and, event_not, event_const.
  - intros w. destruct (classic (A w)) as [yes | no].
    + destruct (inf_is_inf _ _ yes) as [lower greatest]. split.
      * intros [[_ ?%greatest] | []]; [lra | easy].
      * left. split; [easy |]. intros k ?%lower. lra.
    + rewrite (inf_unbounded _ _ no), Ropp_0. tauto.
Qed.

End Binders.
End Measurability.
