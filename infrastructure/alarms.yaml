# Stopping the fleet sets off none of these: there is no alarm on throttles or on a queue's age.
Resources:
  AlarmTopic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub pricedawn-${Stage}-alarms

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-dead-letters
      AlarmDescription: A message failed five times. See docs/runbook.md#dead-letters
      <<: &alarm
        AlarmActions: [!Ref AlarmTopic]
        ComparisonOperator: GreaterThanThreshold
        Threshold: 0
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  FailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-failures
      AlarmDescription: A job or a web page failed. See docs/runbook.md#errors
      <<: *alarm
      Namespace: pricedawn
      MetricName: Failures
      Dimensions: &ours [{Name: service, Value: !Sub "pricedawn-${Stage}"}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  DispatcherCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${Dispatcher}-errors
      Dimensions: [{Name: FunctionName, Value: !Ref Dispatcher}]
      <<: &crash
        <<: *alarm
        AlarmDescription: A function crashed, timed out or ran out of memory. See docs/runbook.md#errors
        Namespace: AWS/Lambda
        MetricName: Errors
        Statistic: Sum
        Period: 300
        EvaluationPeriods: 1
        TreatMissingData: notBreaching

  FetcherCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {<<: *crash, AlarmName: !Sub "${Fetcher}-errors", Dimensions: [{Name: FunctionName, Value: !Ref Fetcher}]}

  WorkerCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {<<: *crash, AlarmName: !Sub "${Worker}-errors", Dimensions: [{Name: FunctionName, Value: !Ref Worker}]}

  MorningCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {<<: *crash, AlarmName: !Sub "${Morning}-errors", Dimensions: [{Name: FunctionName, Value: !Ref Morning}]}

  WebCrashAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {<<: *crash, AlarmName: !Sub "${Web}-errors", Dimensions: [{Name: FunctionName, Value: !Ref Web}]}

  BouncedMailAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-bounced-mail
      MetricName: Bounce
      <<: &mail
        <<: *alarm
        AlarmDescription: An email bounced or was marked as spam. See docs/runbook.md#bounced-mail
        Namespace: AWS/SES
        Dimensions: [{Name: "ses:configuration-set", Value: !Ref MailSet}]
        Statistic: Sum
        Period: 300
        EvaluationPeriods: 1
        TreatMissingData: notBreaching

  ComplaintAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {<<: *mail, AlarmName: !Sub "pricedawn-${Stage}-mail-complaint", MetricName: Complaint}

  NoPagesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-no-pages
      AlarmDescription: The crawl window closed and no site gave a price. See docs/runbook.md#a-night-with-no-pages
      <<: *alarm
      Namespace: pricedawn
      MetricName: NightWithoutPages
      Dimensions: *ours
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BlindSiteAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-blind-site
      AlarmDescription: A site answers, but gives no prices. See docs/runbook.md#a-blind-site
      <<: *alarm
      Namespace: pricedawn
      MetricName: BlindSites
      Dimensions: *ours
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  NoReportAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-no-report
      AlarmDescription: Today's report is 45 minutes late. See docs/runbook.md#a-morning-with-no-report
      <<: *alarm
      Namespace: pricedawn
      MetricName: ReportOverdue
      Dimensions: *ours
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BrokenUploadAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-broken-upload
      AlarmDescription: The settings or the catalogue can't be used. See docs/runbook.md#a-broken-upload
      <<: *alarm
      Namespace: pricedawn
      MetricName: BrokenUpload
      Dimensions: *ours
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 2
      TreatMissingData: notBreaching

  SilenceAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub pricedawn-${Stage}-silence
      AlarmDescription: The dispatcher is not running, so no report will come. See docs/runbook.md#silence
      AlarmActions: [!Ref AlarmTopic]
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      Namespace: pricedawn
      MetricName: BrokenUpload # the one figure that every run publishes
      Dimensions: *ours
      Statistic: SampleCount
      Period: 300
      EvaluationPeriods: 3
      TreatMissingData: breaching
